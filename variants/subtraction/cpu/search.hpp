#pragma once

#include <optional>
#include <vector>

#include "variants/subtraction/model/search_rules.hpp"

namespace reprise::subtraction {

/// Fills `states`, which has one element for each pixel.
void classify_pixels(const Planes& planes, const Geometry& geometry, int near_bad_reach, bool parallel,
                     State* states);

/// Measures a stamp's sky by clipping and partial sorting. Empty if the stamp has too little sky.
std::optional<Sky> measure_sky(const StampView& stamp, double sigmas);

/// Scans the stamp for stars, at ever lower levels.
std::vector<Find> find_stars(const StampView& stamp, const Sky& sky, const SearchRule& rule);

}  // namespace reprise::subtraction
