// What observatories' headers say about their pixels, and how a header must change when the pixels do.
#pragma once

#include <optional>

#include "datasets/formats/fits.hpp"
#include "variants/subtraction/io/decoding.hpp"

namespace reprise::subtraction {

/// Electrons for each unit of a pixel. Empty if the header does not tell, as for pixels in units of flux.
std::optional<double> gain_in(const FitsHeader& header);
/// In electrons.
std::optional<double> read_noise_in(const FitsHeader& header);
/// The lowest of the levels at which any amplifier saturates.
std::optional<double> saturation_in(const FitsHeader& header);

Decoding decoding_in(const FitsHeader& header);

/// The header without the keys of an encoding, which the outputs do not have.
FitsHeader without_encoding(FitsHeader header);

/// The header for pixels that have been multiplied by `factor`, to the scale of the image with `other`
/// header. Zero points, gains and saturation levels still describe them.
FitsHeader on_other_scale(FitsHeader header, double factor, const FitsHeader& other);

}  // namespace reprise::subtraction
