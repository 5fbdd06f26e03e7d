// Packing compares a vector of voxels at a time in their own type, and is bound by memory. Counting takes 64
// cells at a time: those that are all empty or all full cost a few operations together, and only the mixed
// ones are visited.
#include "variants/minkowski/cpu/fast.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "variants/minkowski/cpu/reductions.hpp"
#include "variants/minkowski/model/faces.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/minkowski/cpu/fast.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::minkowski::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Word = std::uint64_t;
constexpr int width = 64;

template <class Tag, class Mask>
HWY_INLINE Word bits_of(Tag tag, Mask mask) {
  std::array<std::uint8_t, sizeof(Word)> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  // Only the bytes that were stored are read, so that they stay in a register.
  hwy::UnsignedFromSize<pieces<std::size_t>(hn::MaxLanes(Tag{}), 8)> bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  return bits;
}

// The hardware's own prefetch stops at each page, and has too few lines in flight for one core.
HWY_INLINE void prefetch_ahead(const void* address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the array's end, where no pointer may be moved.
  hwy::Prefetch(reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(address) + 4096));
}

template <class T>
HWY_INLINE Word pack_word(const T* values, const Interval<T>& interval, Word& nans) {
  constexpr hn::CappedTag<T, width> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  const auto low = hn::Set(tag, interval.low);
  const auto high = hn::Set(tag, interval.high);
  Word beyond = 0;
  Word numbers = 0;
#pragma GCC unroll 16
  for (int k = 0; k < width; k += lanes) {
    const auto value = hn::LoadU(tag, values + k);
    if (k * sizeof(T) % 64 == 0) prefetch_ahead(values + k);
    beyond |= bits_of(tag, hn::Or(hn::Lt(value, low), hn::Gt(value, high))) << k;
    if constexpr (std::is_floating_point_v<T>) numbers |= bits_of(tag, hn::Eq(value, value)) << k;
  }
  nans = std::is_floating_point_v<T> ? ~numbers : 0;
  return interval.object(~(beyond | nans), nans);
}

// Writes count / 64 + 1 words, with zeros past the last voxel. Returns the NaNs.
template <class T>
Count pack_values(const T* values, int count, Interval<T> interval, Word* words) {
  Count total = 0;
  Word nans = 0;
  for (; count >= width; count -= width, values += width) {
    *words++ = pack_word(values, interval, nans);
    total += std::popcount(nans);
  }
  *words = 0;
  if (count == 0) return total;
  std::array<T, width> rest{};
  std::copy_n(values, count, rest.begin());
  *words = pack_word(rest.data(), interval, nans) & ((Word{1} << count) - 1);
  return total + std::popcount(nans);
}

void pack_doubles(const double* values, int count, const Interval<double>& interval, Word* words) {
  pack_values(values, count, interval, words);
}

// Rows [first, last), counted through the planes.
Count pack_rows(const Field& field, Threshold threshold, std::int64_t first, std::int64_t last, Word* words) {
  const int count = field.extent.x;
  return with_voxel_type(field.type, [&]<class T>(T) HWY_ATTR {
    const Interval<T> own(threshold);
    const Interval<double> wide(threshold);
    std::vector<double> sums(field.has_plain_rows() ? 0 : count);
    Count nans = 0;
    for (std::int64_t n = first; n < last; ++n, words += count / width + 1) {
      const T* row = field.row<T>(static_cast<int>(n % field.extent.y), static_cast<int>(n / field.extent.y));
      for (int x = 0; x < std::ssize(sums); ++x) sums[x] = field.value(row, x);
      nans +=
          sums.empty() ? pack_values(row, count, own, words) : pack_values(sums.data(), count, wide, words);
    }
    return nans;
  });
}

// Where most cells are mixed, visiting all costs less than finding them.
HWY_INLINE void count_all(const Faces<Word>& lower, const Faces<Word>& upper, Counts& counts) {
#pragma GCC unroll 8
  for (int k = 0; k < 8; ++k) {
    const Word patterns = lower.patterns(upper, k);
#pragma GCC unroll 8
    for (int shift = 0; shift < width; shift += 8) ++counts.patterns[(patterns >> shift) & 255U];
  }
}

// Bit i of a word is the cell that ends at that voxel. Cells [first, last) count. What pattern 0 gets means
// nothing.
void count_row(const std::array<const Word*, 4>& rows, int first, int last, Counts& counts) {
  Word any_before = 0;
  Word all_before = 0;
  Count full_cells = 0;
  for (int w = 0; w * width < last; ++w) {
    const Word any = rows[0][w] | rows[1][w] | rows[2][w] | rows[3][w];
    const Word all = rows[0][w] & rows[1][w] & rows[2][w] & rows[3][w];
    const Word wanted =
        (~Word{0} << (w == 0 ? first : 0)) & (~Word{0} >> std::max((w + 1) * width - last, 0));
    const Word full = all & (all << 1 | all_before >> 63);
    Word mixed = (any | any << 1 | any_before >> 63) & ~full & wanted;
    full_cells += std::popcount(full);
    any_before = any;
    all_before = all;
    if (mixed == 0) continue;
    const auto corners = [&](const Word* row) {
      return Corners<Word>{row[w] << 1 | (w > 0 ? row[w - 1] >> 63 : 0), row[w]};
    };
    if (std::popcount(mixed) > width / 2) {
      count_all(Faces(corners(rows[0]), corners(rows[1]), mixed),
                Faces(corners(rows[2]), corners(rows[3]), mixed), counts);
      continue;
    }
    const Faces lower(corners(rows[0]), corners(rows[1]));
    const Faces upper(corners(rows[2]), corners(rows[3]));
    std::array<std::array<std::uint8_t, 8>, 8> patterns{};
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k)
      patterns[k] = std::bit_cast<std::array<std::uint8_t, 8>>(lower.patterns(upper, k));
    for (; mixed != 0; mixed &= mixed - 1) {
      const auto cell = static_cast<unsigned>(std::countr_zero(mixed));
      ++counts.patterns[patterns[cell % 8][cell / 8]];
    }
  }
  counts.patterns.back() += full_cells;
}

}  // namespace reprise::minkowski::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::minkowski {

constexpr int voxels_in_batch = 1 << 16;  // What a thread takes at a time.

HWY_EXPORT(pack_doubles);
HWY_EXPORT(pack_rows);
HWY_EXPORT(count_row);

FastAnalysis::FastAnalysis(Extent extent)
    : extent_(extent), pitch_(extent.x / 64 + 1), words_(pitch_ * (extent.rows() + 1)) {
  std::fill_n(&words_[start_of_row(-1, -1)], pitch_, 0);
}

std::size_t FastAnalysis::start_of_row(int y, int z) const {
  const bool inside = y >= 0 && y < extent_.y && z >= 0 && z < extent_.z;
  return pitch_ * (inside ? std::int64_t{z} * extent_.y + y : extent_.rows());
}

void FastAnalysis::pack(const Field& field, Threshold threshold, Bounds bounds) {
  const std::int64_t batch = pieces(voxels_in_batch, extent_.x);
  const auto pack_between = [&](std::int64_t first, std::int64_t last) {
    Count nans = 0;
#pragma omp parallel for reduction(+ : nans) if (last - first > batch)
    for (std::int64_t row = first; row < last; row += batch)
      nans += HWY_DYNAMIC_DISPATCH(pack_rows)(field, threshold, row, std::min(row + batch, last),
                                              &words_[row * pitch_]);
    return nans;
  };
  const std::int64_t first_own_row = std::int64_t{bounds.first_own_plane()} * extent_.y;
  pack_between(0, first_own_row);
  nans_ = pack_between(first_own_row, extent_.rows());
}

void FastAnalysis::pack_row(const double* values, const Interval<double>& interval, int y, int z) {
  HWY_DYNAMIC_DISPATCH(pack_doubles)(values, extent_.x, interval, &words_[start_of_row(y, z)]);
}

Counts FastAnalysis::count(Bounds bounds) const {
  const Cells cells(extent_, bounds);
  const int first = cells.origin + 1;
  Counts counts{.nans = nans_};
#pragma omp parallel for collapse(2) schedule(dynamic, pieces(voxels_in_batch, extent_.x)) \
    reduction(+ : counts)
  for (int z = cells.origin_z; z < cells.origin_z + cells.count.z; ++z) {
    for (int y = cells.origin; y < cells.origin + cells.count.y; ++y) {
      const auto row = [&](int j, int k) { return &words_[start_of_row(y + j, z + k)]; };
      HWY_DYNAMIC_DISPATCH(count_row)({row(0, 0), row(1, 0), row(0, 1), row(1, 1)}, first,
                                      first + cells.count.x, counts);
    }
  }
  counts.patterns[0] = cells.count.voxels() - std::reduce(counts.patterns.begin() + 1, counts.patterns.end());
  return counts;
}

}  // namespace reprise::minkowski
#endif
