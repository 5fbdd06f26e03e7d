#pragma once

#include <vector>

namespace reprise::subtraction {

/// The value below which `share` of the values lie. There must be at least one.
double quantile(std::vector<double> values, double share);

}  // namespace reprise::subtraction
