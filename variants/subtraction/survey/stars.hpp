// The brighter stars of one image, with their widths.
#pragma once

#include <vector>

#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

constexpr double sigmas_in_width = 2.3548;  ///< A Gaussian's full width at half its height.

struct Star {
  double x = 0;
  double y = 0;
  double peak = 0;        ///< Its height above the sky, in units of the sky's noise.
  double width = 0;       ///< The full width at half that height, in pixels.
  double wing = 0;        ///< The share of that height that is left at 1.5 widths. A Gaussian has 0.2% there.
  double elongation = 1;  ///< The greatest of its widths along four axes, over the least.

  [[nodiscard]] Point pixel() const {
    return {static_cast<int>(std::lround(x)), static_cast<int>(std::lround(y))};
  }
};

/// The brightest few stars in each square of a grid, with the brightest of all first. Saturated stars are
/// left out, and so is anything too sharp to have come through a telescope.
std::vector<Star> list_stars(const Exposure& exposure, const SkyMap& sky);

}  // namespace reprise::subtraction
