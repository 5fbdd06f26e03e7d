// A noise model that rests on a header, or on a guess, is checked against the difference itself.
#pragma once

#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// Scales the noise image to the scatter that the difference has, if the two disagree by over 5% on the sky
/// or by over a quarter on the stars. Each part gets its own factor. Returns the factor on the sky's noise.
double calibrate_noise(Difference& output);

}  // namespace reprise::subtraction
