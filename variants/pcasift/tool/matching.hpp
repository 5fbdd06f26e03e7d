#pragma once

#include <span>
#include <vector>

#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

struct Match {
  int first = 0;  ///< The keypoints' places in their lists.
  int second = 0;
  float distance = 0;
  float ratio = 0;  ///< That distance, divided by the distance to the second nearest.
};

/// Lowe's test: each of `first` whose nearest in `second` is under `ratio` times as far as the next nearest.
/// The search is exact.
std::vector<Match> match_features(std::span<const Feature> first, std::span<const Feature> second,
                                  double ratio);

}  // namespace reprise::pcasift
