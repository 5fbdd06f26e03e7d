#pragma once

#include <optional>

#include "variants/subtraction/model/search_rules.hpp"

namespace reprise::subtraction {

/// The same answer as measure_sky(), with one histogram in place of most of the sorting.
std::optional<Sky> measure_sky_by_histogram(const StampView& stamp, double sigmas);

}  // namespace reprise::subtraction
