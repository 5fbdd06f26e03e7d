#pragma once

#include "datasets/picture_samples.hpp"

namespace reprise {

/// The range that the format gives: 0 to its white for unsigned integers, and 0 to 1 for reals.
ShadeRange nominal_range(const PictureSamples& picture);

/// Whether the format is a mere container, which does not tell the range: reals, signed integers and
/// integers of 16 bits or more.
bool has_open_range(const PictureSamples& picture);

/// The range that such samples use. It runs from 0 to 1, or to the largest number of some count of bits, as a
/// camera's does. Samples that fill little of any such range are spread from their lowest to their highest.
/// Only usual samples count, and only their bulk if the rest would leave it dull.
ShadeRange find_range(const PictureSamples& picture);

/// The alpha of an opaque pixel. It is the format's white, unless the range is open and the largest alpha is
/// the largest number of 8 to 16 bits.
double find_opaque(const PictureSamples& picture);

/// A picture whose shades span less of the range than this has few keypoints.
constexpr double least_usual_span = 0.26;

}  // namespace reprise
