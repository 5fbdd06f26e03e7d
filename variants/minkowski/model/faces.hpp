// Patterns for a whole word of cells at once: under one operation a cell, where the plain way takes a dozen.
#pragma once

#include "variants/minkowski/model/bitmap.hpp"

namespace reprise::minkowski {

/// One row's voxels for a word of cells. Bit i is at cell i's left corner in one, and its right in the other.
template <class Word>
struct Corners {
  Word left = 0;
  Word right = 0;
};

/// The faces in one plane of a word of cells, four bits each. That of cell 4j + k is nibble j of word k.
template <class Word>
struct Faces {
  std::array<Word, 4> nibbles{};

  Faces() = default;
  /// Builds the faces from rows y (`near`) and y + 1 (`far`). Cells whose bit in `wanted` is clear get empty
  /// faces.
  REPRISE_HOST_DEVICE Faces(Corners<Word> near, Corners<Word> far, Word wanted = ~Word{0}) {
    constexpr Word ones = ~Word{0} / 15;
    for (int k = 0; k < 4; ++k) {
      const Word low = k < 3 ? near.left >> k : near.right >> 2;
      const Word high = k < 3 ? far.left << (2 - k) : far.right;
      nibbles[k] = ((low & 3 * ones) | (high & 12 * ones)) & (((wanted >> k) & ones) * 15);
    }
  }

  [[nodiscard]] REPRISE_HOST_DEVICE Word any() const {
    return nibbles[0] | nibbles[1] | nibbles[2] | nibbles[3];
  }
  [[nodiscard]] REPRISE_HOST_DEVICE Word all() const {
    return nibbles[0] & nibbles[1] & nibbles[2] & nibbles[3];
  }

  /// Byte j is the pattern of cell 8j + k, which has this face below and `upper`'s above.
  [[nodiscard]] REPRISE_HOST_DEVICE Word patterns(const Faces& upper, int k) const {
    constexpr Word low = ~Word{0} / 255 * 15;
    return k < 4 ? (nibbles[k] & low) | ((upper.nibbles[k] << 4) & ~low)
                 : ((nibbles[k - 4] >> 4) & low) | (upper.nibbles[k - 4] & ~low);
  }
};

/// The cells cut into columns, 32 cells wide and at most `height` high, one for each thread. Neighbours in
/// number are neighbours in memory.
struct Columns {
  Cells cells;
  int height = 1;

  [[nodiscard]] REPRISE_HOST_DEVICE int across() const { return pieces(cells.count.x, word_bits); }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t count() const {
    return std::int64_t{across()} * cells.count.y * pieces(cells.count.z, height);
  }

  /// Calls `visit(lower, upper)` with the faces of each word of cells in a column, from the bottom up.
  template <class Visit>
  REPRISE_HOST_DEVICE void walk(const Bitmap& bitmap, std::int64_t column, Visit visit) const {
    const std::int64_t row = column / across();
    const int from_left = static_cast<int>(column - row * across()) * word_bits;
    const int x = cells.origin + from_left;
    const int y = cells.origin + static_cast<int>(row % cells.count.y);
    const int bottom = static_cast<int>(row / cells.count.y) * height;
    const int top = cells.origin_z + std::min(bottom + height, cells.count.z);
    const std::uint32_t wanted = ~0U >> std::max(word_bits - (cells.count.x - from_left), 0);
    const auto faces = [&](int z) {
      const auto corners = [&](int at_y) {
        const std::uint64_t window = bitmap.window(x, at_y, z);
        return Corners<std::uint32_t>{static_cast<std::uint32_t>(window),
                                      static_cast<std::uint32_t>(window >> 1)};
      };
      return Faces(corners(y), corners(y + 1), wanted);
    };
    int z = cells.origin_z + bottom;
    Faces lower = faces(z);
    Faces upper = faces(z + 1);
    for (; z < top; ++z) {
      const Faces next = faces(z + 2);  // Read a step ahead, to hide the wait.
      visit(lower, upper);
      lower = upper;
      upper = next;
    }
  }
};

}  // namespace reprise::minkowski
