// The mean and standard deviation of a case's samples, for papers that print those. `launches` gives each
// sample's process, and `samples` must not be empty.
#pragma once

#include <span>

#include "reports/expression.hpp"

namespace reprise {

/// The bounds hold Student's interval at 95% of the samples, and that of the launches' means.
Estimate mean_of(std::span<const double> samples, std::span<const int> launches);

/// The bounds hold the chi-squared interval at 95%. Times have heavier tails than that assumes, so they also
/// hold each launch's own deviation. One sample gives 0, with no bounds.
Estimate deviation_of(std::span<const double> samples, std::span<const int> launches);

}  // namespace reprise
