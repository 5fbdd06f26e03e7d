// Reading a FITS header by the observatories' conventions, and changing it when its pixels change.
#pragma once

#include "datasets/formats/fits.hpp"
#include "variants/subtraction/engine/header_keys.hpp"

namespace reprise::subtraction {

/// It refers to `header`, which must outlive it.
HeaderLookup lookup_in(const FitsHeader& header);

/// The header without the keys of an encoding, which the outputs do not have.
FitsHeader without_encoding(FitsHeader header);

/// The header for pixels that have been multiplied by `factor`, to the scale of the image with `other`
/// header. Zero points, gains and saturation levels still describe them.
FitsHeader on_other_scale(FitsHeader header, double factor, const FitsHeader& other);

}  // namespace reprise::subtraction
