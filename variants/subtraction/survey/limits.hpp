// What the pixels show of the limits of an exposure: where it has no data, and where it saturates.
#pragma once

#include <optional>

#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

/// Masks the regions of one value that resampling leaves where a frame had no data, and their rims, which are
/// blends of that value and the sky. Values from `upper` on are left to be called saturated. Lossy
/// compression dithers a constant, which `is_dithered` allows for. Returns how many pixels it masked.
std::size_t mask_padding(Exposure& exposure, float upper, bool is_dithered);

/// The highest value that can be light.
float brightest_pixel(const Exposure& exposure);

/// The level at which bright stars are cut off, if the pixels show one. A flat field spreads that level by a
/// few percent, and the result is then its lower end.
std::optional<double> find_ceiling(const Exposure& exposure, const SkyStatistics& sky);

}  // namespace reprise::subtraction
