#include "variants/minkowski/cpu/plain.hpp"

#include "variants/minkowski/cpu/reductions.hpp"

namespace reprise::minkowski {
namespace {

// Returns the row's NaNs.
template <class T>
Count pack_row(const Field& field, Threshold threshold, int y, int z, std::uint32_t* words) {
  const T* row = field.row<T>(y, z);
  Count nans = 0;
  for (int left = 0; left < field.extent.x; left += word_bits) {
    std::uint32_t word = 0;
    for (int x = left; x < std::min(left + word_bits, field.extent.x); ++x) {
      const double value = field.value(row, x);
      word |= (threshold.admits(value) ? 1U : 0U) << (x - left);
      nans += is_nan(value) ? 1 : 0;
    }
    *words++ = word;
  }
  return nans;
}

}  // namespace

void PlainAnalysis::pack(const Field& field, Threshold threshold, Bounds bounds) {
  bitmap_ = Bitmap::by_rows(words_.data(), field.extent);
  const auto pack_one = with_voxel_type(field.type, []<class T>(T) { return &pack_row<T>; });
  Count nans = 0;
#pragma omp parallel for collapse(2) reduction(+ : nans) if (parallel_)
  for (int z = 0; z < field.extent.z; ++z) {
    for (int y = 0; y < field.extent.y; ++y) {
      const Count in_row =
          pack_one(field, threshold, y, z, bitmap_.words + bitmap_.position(0, y, z) / word_bits);
      if (z >= bounds.first_own_plane()) nans += in_row;
    }
  }
  nans_ = nans;
}

Counts PlainAnalysis::count(Bounds bounds) const {
  const Cells cells(bitmap_.extent, bounds);
  Counts counts{.nans = nans_};
#pragma omp parallel for collapse(2) reduction(+ : counts) if (parallel_)
  for (int z = 0; z < cells.count.z; ++z) {
    for (int y = 0; y < cells.count.y; ++y) {
      const auto tally = [&](unsigned pattern) { ++counts.patterns[pattern]; };
      walk_along_x(bitmap_, cells.origin, cells.origin + y, cells.origin_z + z, cells.count.x, tally);
    }
  }
  return counts;
}

Moments moments_of_row(const double* values, int count) {
  Moments moments;
  for (int x = 0; x < count; ++x) moments.add(values[x]);
  return moments;
}

Moments moments_of(const double* values, Extent extent, bool parallel) {
  Moments moments;
#pragma omp parallel for reduction(+ : moments) if (parallel)
  for (std::int64_t row = 0; row < extent.rows(); ++row)
    moments += moments_of_row(values + row * extent.x, extent.x);
  return moments;
}

}  // namespace reprise::minkowski
