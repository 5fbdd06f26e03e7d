// Trial dispersion measures, and the delay of each channel at them.
#pragma once

#include <cmath>
#include <vector>

#include "datasets/observation.hpp"
#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

constexpr int most_trials = 100000;

struct DmRange {
  double low = 0;
  double high = 0;
  double step = 0;  ///< 0 lets the smearing set it.
};

/// For each channel, the samples by which a DM of 1 delays it behind the highest.
std::vector<double> delays_per_dm(const Observation& filterbank);

REPRISE_HOST_DEVICE inline int delay_at(double dm, double per_dm) {
  return static_cast<int>(std::rint(dm * per_dm));
}

/// Adds a window's channels to the samples `times` of the series at one DM, and clears those first if it is
/// the first window. A channel's first samples follow its last.
void sum_delayed_channels(const ChannelWindow& window, const std::vector<double>& per_dm, double dm,
                          Bins times, float* series);

/// From 0 to 1000, or to where the delay across the band is a quarter of the observation.
DmRange default_dm_range(const Observation& filterbank);

/// The trial DMs for a range, both ends included. A pulsar between two trials is smeared across the band by
/// no more than it is by the sampling and the width of a channel. Throws InputError for too many, or for a
/// delay over half the observation.
std::vector<double> trial_dms(const Observation& filterbank, const DmRange& range);

}  // namespace reprise::pulsar
