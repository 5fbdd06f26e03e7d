#include "datasets/value_range.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"

namespace reprise {

void require_within(std::span<const float> values, float low, float high, const char* what) {
  const auto is_within = [=](float value) { return value >= low && value <= high; };
  std::size_t within = 0;
#pragma omp parallel for reduction(+ : within)
  for (const float value : values) within += is_within(value) ? 1 : 0;
  if (within == values.size()) return;
  const auto bad = std::ranges::find_if_not(values, is_within);
  throw InputError(
      fmt::format("{} {} is {}, but must be from {} to {}", what, bad - values.begin(), *bad, low, high));
}

}  // namespace reprise
