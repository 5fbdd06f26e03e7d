#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "harness/device/views.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

constexpr std::size_t most_random_elements = 70 * 70 * 4 * 4;

/// A view of 1 to 4 axes in any order, each perhaps cut short, thinned or reversed, and of either byte order.
inline ArrayView random_view(const void* memory, ElementType type, unsigned seed) {
  std::mt19937 random(seed);
  ArrayView view{.data = memory, .type = type, .big_endian = random() % 4 == 0};
  const auto axes = static_cast<int>(1 + random() % 4);
  for (int axis = 0; axis < axes; ++axis)
    view.shape.push_back(static_cast<int>(1 + random() % (axis < 2 ? 70 : 4)));
  std::ranges::shuffle(view.shape, random);
  view = checked_view(view, "it", 1, 4, "");
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t length = view.shape[axis];
    const auto change = random() % 6;
    if (change == 0) view = sliced(view, axis, length - 1, length, -1);
    if (change == 1) view = sliced(view, axis, length / 3, length - length / 3);
    if (change == 2) view = thinned(view, axis, 20);
  }
  std::vector<int> order(axes);
  std::iota(order.begin(), order.end(), 0);
  if (random() % 2 == 0) std::ranges::shuffle(order, random);
  return permuted(view, order);
}

/// Values from 0 to 1, and a few that are NaN.
inline std::vector<float> random_voxels(std::size_t count) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& value : values)
    value = random() % 40 == 0 ? NAN : std::uniform_real_distribution<float>()(random);
  return values;
}

}  // namespace reprise::test
