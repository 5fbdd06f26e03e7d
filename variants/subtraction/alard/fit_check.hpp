#pragma once

#include "harness/results/values.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// Checks that the output's solution is the least-squares fit to its `used` substamps. It works from the
/// pixels, and shares neither the vectors nor the normal equations with any variant.
Check check_least_squares(const Pair& input, const Difference& output);

}  // namespace reprise::subtraction
