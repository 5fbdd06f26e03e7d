// Finds places that must have a keypoint, straight from an image, for checking `serial`.
#pragma once

#include <vector>

#include "variants/pcasift/model/feature.hpp"
#include "variants/pcasift/model/scale_space.hpp"

namespace reprise::pcasift {

/// The extrema of the difference of Gaussians in the middle of an image, at the input's own resolution, that
/// pass the tests of contrast and of edges by a wide margin. Only their x, y and scale are set. A pattern's
/// copies of one blob are given once, since refinement keeps or drops them all together.
std::vector<Keypoint> find_clear_blobs(const float* pixels, const Frame& frame);

}  // namespace reprise::pcasift
