#pragma once

#include "variants/subtraction/tool/request.hpp"

namespace reprise::subtraction {

struct Region {
  Box box;
  Box padded;  ///< The larger area that is subtracted, so that the box itself has no unconvolved frame.
  Point stamped_extent;
};

/// Throws InputError if a region is empty, or there are more than the header has room for.
std::vector<Region> plan_regions(const RegionRequest& request, const LoadedPair& loaded);

/// The padded region as a pair of its own.
Pair crop(const Pair& whole, const Region& region);

/// An output that is unusable everywhere.
Difference blank_output(const Pair& whole);

/// Copies the region's images, without the padding, and adds its substamps.
void paste(const Difference& part, const Region& region, Difference& whole);

}  // namespace reprise::subtraction
