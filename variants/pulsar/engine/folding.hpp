// An observation folded at one candidate's period.
#pragma once

#include <complex>
#include <span>

#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// Rows of mean values, by the phase of the pulse. Each row has had its own mean taken off.
using Profiles = std::vector<std::vector<double>>;

/// Folds equal stretches of time, with one row for each.
Profiles fold_in_time(std::span<const float> series, const SearchPlan& plan, const Finding& finding, int rows,
                      int bins);

/// The phases of a pulse that is subtracted. The steps of a coarser profile would be brighter lines.
constexpr int pulse_bins = 1 << 14;

/// Takes the first harmonics of the finding's mean pulse out of a series, or out of each channel of a
/// filterbank. Returns the factor by which the rest was scaled, so that bytes do not round it away.
float subtract_pulses(PulsarSearch::Input& input, const Finding& finding, int harmonics);

/// A filterbank folded channel by channel, from which the profile at any DM follows without the data.
class ChannelFolds {
 public:
  ChannelFolds(const PulsarSearch::Input& input, const Finding& finding);

  /// The power of the first harmonics at a DM. `weights` has one over the level of noise for each.
  [[nodiscard]] double power(double dm, std::span<const double> weights) const;
  /// The change of DM that moves the lowest channel by one period.
  [[nodiscard]] double dm_of_one_turn() const;
  /// The channels in up to `rows` bands, from the lowest frequency up, and aligned for the candidate's DM.
  [[nodiscard]] Profiles by_band(int rows, int bins) const;

 private:
  const Observation& filterbank_;
  const SearchPlan& plan_;
  Finding finding_;
  std::vector<std::array<std::complex<double>, most_harmonics>> harmonics_;  // For each channel.
};

}  // namespace reprise::pulsar
