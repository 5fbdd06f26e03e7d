// Many thresholds in one pass. As the threshold is relaxed, a cell's eight corners enter the object one after
// another, so the cell goes through eight patterns in all. A pass records the level at which each pattern
// begins and ends, and a running sum over the levels then gives every histogram exactly.
#pragma once

#include <span>
#include <vector>

#include "variants/minkowski/model/cells.hpp"
#include "variants/minkowski/model/field.hpp"

namespace reprise::minkowski {

constexpr int most_in_sweep = 256;

/// The number of a sweep's thresholds that admit a value. Those are always the first ones.
using Rank = std::uint16_t;

REPRISE_HOST_DEVICE inline Rank rank_of(double value, const Threshold* thresholds, int count) {
  int rank = 0;
  for (int step = most_in_sweep; step > 0; step /= 2)
    rank += rank + step <= count && thresholds[rank + step - 1].admits(value) ? step : 0;
  return static_cast<Rank>(rank);
}

/// What a pass has found.
struct PatternChanges {
  /// By rank and pattern: the cells that take on that pattern as corners of that rank enter, less those that
  /// leave it. They wrap round, as a negative number would.
  std::array<std::array<Count, pattern_count>, most_in_sweep + 1> changes{};
  Count nans = 0;
};

/// Thresholds whose objects each contain the next one's.
struct Sweep {
  std::vector<Threshold> thresholds;
  std::vector<std::size_t> places;  ///< Of each, among the input's thresholds.

  /// Writes each threshold's histogram to its place in `counts`.
  void add_up(const PatternChanges& found, const Cells& cells, std::span<Counts> counts) const;
};

/// Divides the thresholds into sweeps of at most `most`. The answer is empty if they are not nested, or are
/// fewer than `fewest`.
std::vector<Sweep> plan_sweeps(std::span<const Threshold> thresholds, std::size_t fewest,
                               int most = most_in_sweep);

/// Where the rank of each corner of the cells is kept. A corner outside the volume has rank 0.
struct RankGrid {
  RankGrid(Extent voxels, Bounds bounds)
      : cells(voxels, bounds), corners{cells.count.x + 1, cells.count.y + 1, cells.count.z + 1} {}

  /// Enough for any bounds.
  static std::size_t room_for(Extent voxels) { return RankGrid(voxels, {}).corners.voxels(); }

  Cells cells;
  Extent corners;
};

/// A corner as one number, which sorts by its rank.
struct CornerKey {
  static REPRISE_HOST_DEVICE unsigned of(unsigned rank, unsigned corner) {
    return rank << 16U | corner << 8U | 1U << corner;
  }
  /// From one of corners 0 to 3 to the corner above it.
  static REPRISE_HOST_DEVICE unsigned raised(unsigned key) { return key + (4U << 8U) + 15 * (key & 15U); }

  static REPRISE_HOST_DEVICE unsigned rank(unsigned key) { return key >> 16U; }
  static REPRISE_HOST_DEVICE unsigned corner(unsigned key) { return key >> 8U & 7U; }
  static REPRISE_HOST_DEVICE unsigned bit(unsigned key) { return key & 255U; }
};

REPRISE_HOST_DEVICE inline void put_higher_first(unsigned& first, unsigned& second) {
  const unsigned higher = first > second ? first : second;
  second = first > second ? second : first;
  first = higher;
}

/// The keys of the four corners of a cell's lower face, with the highest rank first.
REPRISE_HOST_DEVICE inline std::array<unsigned, 4> sorted_face(const Rank* first, std::ptrdiff_t row_pitch) {
  std::array keys{CornerKey::of(first[0], 0), CornerKey::of(first[1], 1), CornerKey::of(first[row_pitch], 2),
                  CornerKey::of(first[row_pitch + 1], 3)};
  put_higher_first(keys[0], keys[1]);
  put_higher_first(keys[2], keys[3]);
  put_higher_first(keys[0], keys[2]);
  put_higher_first(keys[1], keys[3]);
  put_higher_first(keys[1], keys[2]);
  return keys;
}

/// A cell's corners in the order in which they enter, by Batcher's merge of its two sorted faces.
REPRISE_HOST_DEVICE inline std::array<unsigned, 8> sorted_cell(const std::array<unsigned, 4>& lower,
                                                               const std::array<unsigned, 4>& upper) {
  std::array keys{lower[0],
                  lower[1],
                  lower[2],
                  lower[3],
                  CornerKey::raised(upper[0]),
                  CornerKey::raised(upper[1]),
                  CornerKey::raised(upper[2]),
                  CornerKey::raised(upper[3])};
  put_higher_first(keys[0], keys[4]);
  put_higher_first(keys[1], keys[5]);
  put_higher_first(keys[2], keys[6]);
  put_higher_first(keys[3], keys[7]);
  put_higher_first(keys[2], keys[4]);
  put_higher_first(keys[3], keys[5]);
  put_higher_first(keys[1], keys[2]);
  put_higher_first(keys[3], keys[4]);
  put_higher_first(keys[5], keys[6]);
  return keys;
}

}  // namespace reprise::minkowski
