// A noise model that rests on a header, or on a guess, is checked against the difference itself.
#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// Makes the noise image agree with the scatter of the difference: on the sky as a whole, in patches of it
/// that are far noisier, and on the stars that both images have. Returns the factor on the sky's noise.
double calibrate_noise(const Pair& pair, const Survey& survey, Difference& output);

}  // namespace reprise::subtraction
