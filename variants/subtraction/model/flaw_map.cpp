#include "variants/subtraction/model/flaw_map.hpp"

#include "support/prefetch.hpp"

namespace reprise::subtraction {

FlawMap::FlawMap(const Plane& plane, int width, int height)
    : across_(pieces(width, side)), squares_(static_cast<std::size_t>(across_) * pieces(height, side)) {
#pragma omp parallel for
  for (int top = 0; top < height; top += side) {
    for (int y = top; y < std::min(top + side, height); ++y) {
      const std::size_t first = static_cast<std::size_t>(y) * width;
      const std::size_t coming = y + 1 < height ? first + width : first;
      constexpr int run = 4 * side;
      for (int left = 0; left < width; left += run) {
        const int right = std::min(left + run, width);
        prefetch_lines(plane.pixels + coming + left, right - left);
        if (!plane.any_bad(first + left, right - left)) continue;
        for (int x = left; x < right; x += side) {
          if (plane.any_bad(first + x, std::min(side, right - x))) add({x, y});
        }
      }
    }
  }
}

}  // namespace reprise::subtraction
