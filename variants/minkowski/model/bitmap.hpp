// The thresholded volume, a bit for each voxel, and the plain way to read its patterns.
#pragma once

#include <algorithm>

#include "variants/minkowski/model/cells.hpp"

namespace reprise::minkowski {

constexpr int word_bits = 32;

/// Bit 0 of a word has the lowest x. Bits past the end of a row may hold anything.
struct Bitmap {
  std::uint32_t* words = nullptr;
  Extent extent;
  std::int64_t row_bits = 0;

  /// Each row starts a new word.
  static Bitmap by_rows(std::uint32_t* words, Extent extent) {
    return {words, extent, round_up(extent.x, word_bits)};
  }
  /// Rows follow one another with no gap.
  static Bitmap flat(std::uint32_t* words, Extent extent) { return {words, extent, extent.x}; }
  /// Enough for either layout.
  static std::size_t words_for(Extent extent) { return by_rows(nullptr, extent).word_count(); }

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t word_count() const {
    return pieces<std::int64_t>(row_bits * extent.rows(), word_bits);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::uint64_t position(int x, int y, int z) const {
    return (std::int64_t{z} * extent.y + y) * row_bits + x;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE bool has_row(int y, int z) const {
    return y >= 0 && y < extent.y && z >= 0 && z < extent.z;
  }

  /// 0 outside the volume.
  [[nodiscard]] REPRISE_HOST_DEVICE unsigned at(int x, int y, int z) const {
    if (x < 0 || x >= extent.x || !has_row(y, z)) return 0;
    const std::uint64_t bit = position(x, y, z);
    return (words[bit / word_bits] >> (bit % word_bits)) & 1U;
  }

  /// The `count` bits from `bit` on, for a count from 1 to 33. No word without one of them is read.
  [[nodiscard]] REPRISE_HOST_DEVICE std::uint64_t bits(std::uint64_t bit, int count) const {
    const std::uint32_t* word = words + bit / word_bits;
    const int skipped = static_cast<int>(bit % word_bits);
    const std::uint64_t upper = skipped + count > word_bits ? word[1] : 0;
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a remainder of 32 is under 64.
    return ((upper << word_bits | word[0]) >> skipped) & ((std::uint64_t{1} << count) - 1);
  }

  /// The 33 voxels from x on, which 32 cells need, for an x from -1 to the row's last.
  [[nodiscard]] REPRISE_HOST_DEVICE std::uint64_t window(int x, int y, int z) const {
    if (!has_row(y, z)) return 0;
    const int first = std::max(x, 0);
    return bits(position(first, y, z), std::min(x + word_bits + 1, extent.x) - first) << (first - x);
  }
};

/// The pattern of the cell that starts at a voxel.
REPRISE_HOST_DEVICE inline unsigned pattern_at(const Bitmap& bitmap, int x, int y, int z) {
  unsigned pattern = 0;
  for (int corner = 0; corner < 8; ++corner)
    pattern |= bitmap.at(x + corner % 2, y + corner / 2 % 2, z + corner / 4) << corner;
  return pattern;
}

/// Gives `tally` the patterns of `length` cells along x, a word of each of their four rows at a time.
template <class Tally>
REPRISE_HOST_DEVICE void walk_along_x(const Bitmap& bitmap, int x, int y, int z, int length, Tally& tally) {
  for (; length > 0; length -= word_bits, x += word_bits) {
    std::uint64_t a = bitmap.window(x, y, z);
    std::uint64_t b = bitmap.window(x, y + 1, z);
    std::uint64_t c = bitmap.window(x, y, z + 1);
    std::uint64_t d = bitmap.window(x, y + 1, z + 1);
    for (int k = length < word_bits ? length : word_bits; k > 0; --k, a >>= 1, b >>= 1, c >>= 1, d >>= 1)
      tally(static_cast<unsigned>((a & 3) | (b & 3) << 2 | (c & 3) << 4 | (d & 3) << 6));
  }
}

/// The same walk along z. A cell's upper face is the next one's lower.
template <class Tally>
REPRISE_HOST_DEVICE void walk_along_z(const Bitmap& bitmap, int x, int y, int z, int length, Tally& tally) {
  unsigned pattern = 0;
  for (int k = 0; k <= length; ++k, ++z) {
    pattern = pattern >> 4 | bitmap.at(x, y, z) << 4 | bitmap.at(x + 1, y, z) << 5 |
              bitmap.at(x, y + 1, z) << 6 | bitmap.at(x + 1, y + 1, z) << 7;
    if (k > 0) tally(pattern);
  }
}

}  // namespace reprise::minkowski
