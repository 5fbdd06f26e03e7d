// The brighter stars of one image, with their widths.
#pragma once

#include "variants/subtraction/passes/stars.hpp"
#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

/// The brightest few stars in each square of a grid, with the brightest of all first. Saturated stars are
/// left out, and so is anything too sharp to have come through a telescope.
std::vector<Star> list_stars(const Exposure& exposure, const SkyMap& sky);

std::vector<Point> pixels_of(const std::vector<Star>& stars);

}  // namespace reprise::subtraction
