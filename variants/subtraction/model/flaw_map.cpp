#include "variants/subtraction/model/flaw_map.hpp"

namespace reprise::subtraction {

FlawMap::FlawMap(const Plane& plane, int width, int height)
    : across_(pieces(width, side)), squares_(static_cast<std::size_t>(across_) * pieces(height, side)) {
#pragma omp parallel for
  for (int top = 0; top < height; top += side) {
    for (int y = top; y < std::min(top + side, height); ++y) {
      const std::size_t first = static_cast<std::size_t>(y) * width;
      if (!plane.any_bad(first, width)) continue;
      for (int x = 0; x < width; x += side) {
        if (plane.any_bad(first + x, std::min(side, width - x))) add({x, y});
      }
    }
  }
}

}  // namespace reprise::subtraction
