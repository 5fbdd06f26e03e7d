// Quantiles that allocate nothing, so that one thread of a GPU can take them. Each returns the value below
// which `share` of the values lie, and there must be at least one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "support/host_device.hpp"

namespace reprise::subtraction {

REPRISE_HOST_DEVICE inline std::size_t rank_of_share(double share, std::size_t count) {
  return static_cast<std::size_t>(std::lround(share * static_cast<double>(count - 1)));
}

/// Moves the values that pass the test to the front, and returns their number.
template <class T, class Test>
REPRISE_HOST_DEVICE std::size_t move_to_front(T* values, std::size_t count, Test test) {
  std::size_t moved = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const T value = values[k];
    values[k] = values[moved];
    values[moved] = value;
    moved += static_cast<std::size_t>(test(value));
  }
  return moved;
}

/// Quickselect with no branch on the values. On noise, std::nth_element mispredicts every other comparison.
template <class T>
REPRISE_HOST_DEVICE T quantile_in_place(T* values, std::size_t count, double share) {
  std::size_t rank = rank_of_share(share, count);
  for ([[maybe_unused]] int round = 0; count > 1; ++round) {
#ifndef __CUDA_ARCH__
    if (round == 40) {  // The host has long lists. After so many poor pivots, this bounds the time.
      std::nth_element(values, values + rank, values + count);
      return values[rank];
    }
#endif
    const T low = std::min(values[0], values[count - 1]);
    const T high = std::max(values[0], values[count - 1]);
    const T pivot = std::min(std::max(values[count / 2], low), high);
    std::size_t below = move_to_front(values, count, [=](T value) { return value < pivot; });
    if (below == 0) {
      below = move_to_front(values, count, [=](T value) { return !(value > pivot); });
      if (rank < below) return pivot;
    }
    if (rank < below) {
      count = below;
    } else {
      values += below;
      count -= below;
      rank -= below;
    }
  }
  return values[0];
}

inline double quantile(std::vector<double> values, double share) {
  return quantile_in_place(values.data(), values.size(), share);
}

/// `for_each(take)` calls `take(value)` with each float. This goes through them six times, and each time
/// finds six more of the answer's bits.
template <class ForEach>
REPRISE_HOST_DEVICE float quantile_by_digits(ForEach for_each, double share) {
  constexpr std::uint32_t sign = 1U << 31U;
  std::uint32_t found = 0;  // Keys have the order of the values.
  std::size_t rank = 0;
  for (int shift = 30; shift >= 0; shift -= 6) {
    std::array<std::uint32_t, 64> counts{};
    for_each([&](float value) {
      std::uint32_t key = 0;
      memcpy(&key, &value, sizeof(key));
      key = (key & sign) != 0 ? ~key : key | sign;
      if (const std::uint32_t digit = (key ^ found) >> shift; digit < counts.size()) ++counts[digit];
    });
    if (shift == 30) rank = rank_of_share(share, std::size_t{counts[0]} + counts[1] + counts[2] + counts[3]);
    std::uint32_t digit = 0;
    while (digit + 1 < counts.size() && rank >= counts[digit]) rank -= counts[digit++];
    found |= digit << shift;
  }
  found = (found & sign) != 0 ? found ^ sign : ~found;
  float value = 0;
  memcpy(&value, &found, sizeof(value));
  return value;
}

/// The same, by the faster way on the host, which has room for a list.
template <class ForEach>
REPRISE_HOST_DEVICE float quantile_of(ForEach for_each, double share) {
#ifdef __CUDA_ARCH__
  return quantile_by_digits(for_each, share);
#else
  std::vector<float> values;
  for_each([&](float value) { values.push_back(value); });
  return quantile_in_place(values.data(), values.size(), share);
#endif
}

}  // namespace reprise::subtraction
