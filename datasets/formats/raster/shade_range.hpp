#pragma once

#include "datasets/formats/raster/raster.hpp"

namespace reprise {

/// The values of a page's samples that are shown as black and as white.
struct ShadeRange {
  double black = 0;
  double white = 1;
  bool operator==(const ShadeRange&) const = default;
};

/// The range that the format gives: 0 to its white for unsigned integers, and 0 to 1 for reals.
ShadeRange nominal_range(const Raster& page);

/// Whether the format is a mere container, which does not tell the range: reals, signed integers and
/// integers of 16 bits or more.
bool has_open_range(const Raster& page);

/// The range that such samples use. It runs from 0 to 1, or to the largest number of some count of bits, as a
/// camera's does. Samples that fill little of any such range are spread from their lowest to their highest.
/// Only usual samples count, and only their bulk if the rest would leave it dull.
ShadeRange find_range(const Raster& page, const std::byte* samples);

/// The alpha of an opaque pixel. It is the format's white, unless the range is open and the largest alpha is
/// the largest number of 8 to 16 bits.
double find_opaque(const Raster& page, const std::byte* samples);

/// A picture whose shades span less of the range than this has few keypoints.
constexpr double least_usual_span = 0.26;

}  // namespace reprise
