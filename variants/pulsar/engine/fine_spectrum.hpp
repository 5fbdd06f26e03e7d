// One trial's spectrum, read between its bins.
#pragma once

#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// The series of one DM, or for a spectrum the series that it came from.
HostArray<float> series_at(const PulsarSearch::Input& input, double dm);

/// A tone that is all of a series has at least 0.81 as its share_at(), wherever it lies between two bins.
constexpr double nearly_all = 0.75;

/// Normalises only the parts that are read, as a few candidates need little of a long spectrum.
class FineSpectrum {
 public:
  FineSpectrum(const PulsarSearch::Input& input, double dm);

  /// The power of a signal at a mean place of `bin` that drifts by `z`, where noise has a mean of 1. Empty if
  /// that place is outside the spectrum, or ignored.
  std::optional<double> power(double bin, double z);

  /// The mean power of the noise there, before it is normalised.
  double level(double bin);

  /// The share of the whole series' variance that is in the two bins around `bin`.
  double share_at(double bin);

  /// The bin with the most power before it is normalised, apart from bin 0.
  [[nodiscard]] int brightest_bin() const;

 private:
  float level_of_run(int run);

  const SearchPlan& plan_;
  HostArray<Amplitude> amplitudes_;
  std::vector<float> log_levels_;  // These two have an element for each run, which is NaN until it is needed.
  std::vector<float> levels_;
  std::optional<double> total_power_;
};

}  // namespace reprise::pulsar
