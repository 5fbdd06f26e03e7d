#pragma once

#include "datasets/generators/star_field.hpp"
#include "harness/results/values.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// Holds a difference, by any algorithm and on either image's flux scale, to the sources that the generator
/// put into `pair`. Of `reference` it uses only the mask, which says where a difference can be had at all.
Checks check_against_truth(const StarFieldSpec& spec, const Pair& pair, const Difference& reference,
                           const Image<float>& difference);

}  // namespace reprise::subtraction
