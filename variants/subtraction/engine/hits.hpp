// Cosmic rays that only the difference shows, as when they lie on a star. Once the stars have cancelled, all
// that is real has the shape of a star, or of several. Whatever is sharper is a hit.
#pragma once

#include "variants/subtraction/survey/repair.hpp"
#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The pixels of the hits in either image. It allows for what this fit leaves of bright stars, so that a
/// variable is not taken for a hit.
std::vector<RepairedPixel> find_hits_in_difference(const Pair& pair, const Survey& survey,
                                                   const Difference& output);

/// The planned centres, less those whose box holds a hit that is strong enough to have steered the fit.
std::vector<Point> centres_clear_of(const std::vector<RepairedPixel>& hits, const Pair& pair,
                                    const Difference& output);

}  // namespace reprise::subtraction
