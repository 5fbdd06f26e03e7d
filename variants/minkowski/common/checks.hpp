// The checks that both workloads make of their analyses.
#pragma once

#include <span>

#include "harness/results/values.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// Nothing may differ at all.
Checks compare(const Analyses& reference, const Analyses& actual);

/// Each histogram must add up to the number of cells.
Check check_totals(std::span<const Counts> counts, const Cells& cells);

/// For each of a cell's eight corners, counts the object's voxels that fall on it, with no bitmap, and holds
/// the histogram to that. The NaNs are counted again too.
Check check_corners(const Field& field, Threshold threshold, Bounds bounds, const Counts& counts);

}  // namespace reprise::minkowski
