// HOTPANTS's other two scores of a substamp, which need all of its residuals and not only their sum.
#pragma once

#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// The scatter of what the solution leaves in each substamp, measured as `pair.options.score` says; NaN for
/// one with too few good pixels. The substamps are few and small, so the CPU does this for every variant.
std::vector<double> score_by_scatter(const Pair& pair, const std::vector<double>& basis, Substamps substamps,
                                     const std::vector<double>& solution);

}  // namespace reprise::subtraction
