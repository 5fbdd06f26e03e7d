// The analysis on all threads, with the vector instructions that this CPU has.
#pragma once

#include "variants/minkowski/model/cells.hpp"
#include "variants/minkowski/model/field.hpp"

namespace reprise::minkowski {

class FastAnalysis {
 public:
  explicit FastAnalysis(Extent extent);

  /// `field` has this extent.
  void pack(const Field& field, Threshold threshold, Bounds bounds);
  /// For a caller that makes rows itself, on any threads, and so has them in cache. NaNs are not counted.
  void pack_row(const double* values, const Interval<double>& interval, int y, int z);
  /// Counts the patterns of what was last packed.
  [[nodiscard]] Counts count(Bounds bounds) const;

 private:
  /// Rows outside the volume are one row of background.
  [[nodiscard]] std::size_t start_of_row(int y, int z) const;

  Extent extent_;
  std::size_t pitch_;
  HostArray<std::uint64_t> words_;
  Count nans_ = 0;
};

}  // namespace reprise::minkowski
