#pragma once

#include <algorithm>
#include <vector>

#include "variants/pcasift/model/extrema.hpp"

namespace reprise::pcasift {

/// Sorts the samples that all lists hold, and keeps each once.
inline std::vector<Sample> merge_samples(const std::vector<std::vector<Sample>>& lists) {
  std::vector<Sample> samples;
  for (const auto& list : lists) samples.insert(samples.end(), list.begin(), list.end());
  std::ranges::sort(samples);
  samples.erase(std::ranges::unique(samples).begin(), samples.end());
  return samples;
}

}  // namespace reprise::pcasift
