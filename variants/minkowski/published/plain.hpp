// The analysis in plain loops, on one thread or all.
#pragma once

#include "variants/minkowski/model/bitmap.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/moments.hpp"

namespace reprise::minkowski {

class PlainAnalysis {
 public:
  /// For volumes of no more planes than `largest`.
  PlainAnalysis(Extent largest, bool parallel) : words_(Bitmap::words_for(largest)), parallel_(parallel) {}

  void pack(const Field& field, Threshold threshold, Bounds bounds);
  /// Counts the patterns of what was last packed.
  [[nodiscard]] Counts count(Bounds bounds) const;

 private:
  HostArray<std::uint32_t> words_;
  Bitmap bitmap_;
  Count nans_ = 0;
  bool parallel_;
};

Moments moments_of_row(const double* values, int count);
Moments moments_of(const double* values, Extent extent, bool parallel);

}  // namespace reprise::minkowski
