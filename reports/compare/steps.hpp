// Finds where a series of times moves from one level to another.
#pragma once

#include <span>

#include "reports/compare/ratio.hpp"

namespace reprise {

/// A stretch of a series over which its time does not change.
struct TimeLevel {
  std::size_t first = 0;
  std::size_t count = 0;
  double seconds = 0;  ///< The geometric mean.
};

/// Divides the series into levels, each of which differs from the next by more than noise can explain. Every
/// time must be above 0. The cost grows as n log n.
std::vector<TimeLevel> find_levels(std::span<const NoisyTime> series);

}  // namespace reprise
