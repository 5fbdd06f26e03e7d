// Takes sifted candidates off the search's grid, to their true frequency, drift and DM.
#pragma once

#include "variants/pulsar/engine/fine_spectrum.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// How many bins either side of a finding's harmonics may hold power of its own that stands above the noise.
inline double skirt_of(const Finding& finding) {
  return 1.5 + std::sqrt(finding.power / static_cast<double>(finding.harmonics)) / 2;
}

/// Both are 0 for one that is ignored, or outside the spectrum.
struct Harmonic {
  double power = 0;      ///< In units of the noise there.
  double raw_power = 0;  ///< Before the spectrum is normalised.
};

class Refiner {
 public:
  explicit Refiner(const PulsarSearch::Input& input) : input_(input) {}

  /// A finding at a multiple or a fraction of a pulsar's frequency moves to that frequency. Returns false if
  /// one of the `better` findings is there already, or has a harmonic there. Power, sigma and harmonics stay
  /// those of the search, for which the rate of false alarms is known.
  bool refine(Finding& finding, const std::vector<Finding>& better);

  /// The share of the variance of the series at `dm` that is at a frequency.
  double share_at(double hz, double dm) { return spectrum_at(dm).share_at(hz * input_.plan.seconds); }

  /// The brightest line of the series at `dm`, as a finding of one harmonic. It is empty if that line is
  /// outside the range that was searched, or under the threshold.
  std::optional<Finding> brightest_line(double dm);

  /// The harmonics that the last refined finding has above the noise, from the first.
  [[nodiscard]] const std::vector<Harmonic>& harmonics_seen() const { return harmonics_seen_; }

 private:
  FineSpectrum& spectrum_at(double dm);

  const PulsarSearch::Input& input_;
  std::optional<FineSpectrum> spectrum_;
  double dm_of_spectrum_ = 0;
  std::vector<Harmonic> harmonics_seen_;
};

/// One over the level of noise at each harmonic that is worth summing for this finding, and 0 at any that is
/// ignored.
std::vector<double> harmonic_weights(FineSpectrum& spectrum, const SearchPlan& plan, const Finding& finding);

}  // namespace reprise::pulsar
