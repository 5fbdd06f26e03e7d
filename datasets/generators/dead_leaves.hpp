// Pictures with the statistics of photographs: shaded leaves of all sizes that hide each other, seen through
// a lens by a noisy 8-bit sensor.
#pragma once

#include <cstdint>

#include "datasets/image.hpp"

namespace reprise {

/// Grey values from 0 to 1, in steps of 1/255. `detail` scales the number of leaves; at 1, SIFT finds about
/// 6.2 keypoints in a thousand pixels.
Image<float> dead_leaves(int width, int height, double detail, std::uint64_t seed, std::uint32_t picture);

}  // namespace reprise
