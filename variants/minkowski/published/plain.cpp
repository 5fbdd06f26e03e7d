#include "variants/minkowski/published/plain.hpp"

#include "variants/minkowski/cpu/reductions.hpp"

namespace reprise::minkowski {
namespace {

template <Op Compare>
bool holds(double value, double level) {
  if (Compare == Op::Lt) return value < level;
  if (Compare == Op::Le) return value <= level;
  if (Compare == Op::Gt) return value > level;
  if (Compare == Op::Ge) return value >= level;
  return Compare == Op::Eq ? value == level : std::islessgreater(value, level);
}

// Returns the row's NaNs.
template <class T, Op Compare>
Count pack_row(const Field& field, double level, int y, int z, std::uint32_t* words) {
  const T* row = field.row<T>(y, z);
  const bool is_plain = field.has_plain_rows();
  Count nans = 0;
  for (int left = 0; left < field.extent.x; left += word_bits) {
    std::uint32_t word = 0;
    for (int x = std::min(left + word_bits, field.extent.x) - 1; x >= left; --x) {
      const double value = is_plain ? row[x] : field.value(row, x);
      word = 2 * word + (holds<Compare>(value, level) ? 1 : 0);
      nans += is_nan(value) ? 1 : 0;
    }
    *words++ = word;
  }
  return nans;
}

template <class T>
auto row_packer(Op op) {
  constexpr std::array by_op{pack_row<T, Op::Lt>, pack_row<T, Op::Eq>, pack_row<T, Op::Le>,
                             pack_row<T, Op::Gt>, pack_row<T, Op::Ne>, pack_row<T, Op::Ge>};
  return by_op.at(static_cast<std::size_t>(op) - 1);
}

}  // namespace

void PlainAnalysis::pack(const Field& field, Threshold threshold, Bounds bounds) {
  bitmap_ = Bitmap::by_rows(words_.data(), field.extent);
  const auto pack_one = with_voxel_type(field.type, [&]<class T>(T) { return row_packer<T>(threshold.op); });
  Count nans = 0;
#pragma omp parallel for collapse(2) reduction(+ : nans) if (parallel_)
  for (int z = 0; z < field.extent.z; ++z) {
    for (int y = 0; y < field.extent.y; ++y) {
      const Count in_row =
          pack_one(field, threshold.level, y, z, bitmap_.words + bitmap_.position(0, y, z) / word_bits);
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
