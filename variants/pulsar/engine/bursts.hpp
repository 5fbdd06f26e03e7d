// Broadband interference, found in one series: gaps, and bursts and dropouts of any length.
#pragma once

#include <span>
#include <vector>

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

/// The runs of one value that are too long for this series' noise to make.
std::vector<Bins> find_gaps(std::span<const float> series);

/// Bursts that repeat. Times are in samples.
struct PulseTrain {
  float sigmas = 0;  ///< The height of its brighter pulses. It is 0 if there is no train.
  double period = 0;
  double centre = 0;  ///< Of one pulse.
  double length = 0;  ///< Of a typical pulse.

  [[nodiscard]] bool has_period_of(const PulseTrain& other) const;
  /// Whether the two have one period, and the pulses of one come clearly later than those of the other.
  [[nodiscard]] bool is_delayed_from(const PulseTrain& other) const;
};

struct Bursts {
  PulseTrain train;
  std::vector<Bins> masked;
  int kept = 0;  ///< Those that repeat with a period are left alone, as they may be a pulsar's pulses.
};

/// The stretches that stand six deviations above or below the level on both their sides. A step, or a swell
/// that lasts for over 3% of the series, is red noise and no burst. `gaps` have been bridged, and have no
/// noise.
Bursts find_bursts(std::span<const float> series, const std::vector<Bins>& gaps);

}  // namespace reprise::pulsar
