// The rules that count bad pixels.
#pragma once

#include <array>

#include "variants/subtraction/model/flaw_map.hpp"

namespace reprise::subtraction {

struct BoxFlaws {
  int bad_pixels = 0;          ///< Those of the substamp's box that are bad in either image.
  bool has_undefined = false;  ///< Whether the kernel reaches a pixel that is not a number from there.
};

/// It finds nothing for a centre in the border.
struct InspectBox {
  using Item = Point;
  Planes planes;
  std::array<FlawView, 2> flaws;
  Geometry geometry;

  REPRISE_HOST_DEVICE BoxFlaws operator()(Point centre) const {
    const int reach = geometry.r + geometry.s;
    BoxFlaws found;
    if (geometry.in_border(centre.x, centre.y) ||
        (!flaws[Template].may_have_bad(centre, reach) && !flaws[Science].may_have_bad(centre, reach)))
      return found;
    for (int down = -reach; down <= reach; ++down) {
      const std::size_t first = geometry.index(centre.x - reach, centre.y + down);
      if (!planes.science.any_bad(first, 2 * reach + 1) &&
          !planes.template_image.any_bad(first, 2 * reach + 1))
        continue;
      for (int across = -reach; across <= reach; ++across) {
        const std::size_t i = first + reach + across;
        if (planes.science.is_undefined(i) || planes.template_image.is_undefined(i))
          found.has_undefined = true;
        if (std::max(std::abs(across), std::abs(down)) <= geometry.s && planes.flags(i) != 0)
          ++found.bad_pixels;
      }
    }
    return found;
  }
};

struct BadPixelCounts {
  int all = 0;
  int too_low = 0;
};

struct CountBadInRow {
  Plane plane;
  int width;

  REPRISE_HOST_DEVICE BadPixelCounts operator()(std::size_t y) const {
    BadPixelCounts counts;
    for (std::size_t i = y * width; i < (y + 1) * width; ++i) {
      counts.all += plane.flags(i) != 0 ? 1 : 0;
      counts.too_low += (plane.flags(i) & bits::too_low) != 0 ? 1 : 0;
    }
    return counts;
  }
};

}  // namespace reprise::subtraction
