// What both workloads give, and the checks on it.
#pragma once

#include <span>

#include "harness/results/case.hpp"
#include "harness/stages.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

/// A histogram and its functionals for each analysis.
struct Analyses {
  Analyses() = default;
  explicit Analyses(std::size_t count) : counts(count), functionals(count) {}

  /// The last stage of every variant, which makes the functionals from the counts.
  void measure(const Measures& measures, Stages& stages);

  HostArray<Counts> counts;
  std::vector<Functionals> functionals;
};

/// Nothing may differ at all.
Checks compare(const Analyses& reference, const Analyses& actual);

/// Each histogram must add up to the number of cells.
Check check_totals(std::span<const Counts> counts, const Cells& cells);

/// For each of a cell's eight corners, counts the object's voxels that fall on it, with no bitmap, and holds
/// the histogram to that. The NaNs are counted again too.
Check check_corners(const Field& field, Threshold threshold, Bounds bounds, const Counts& counts);

}  // namespace reprise::minkowski
