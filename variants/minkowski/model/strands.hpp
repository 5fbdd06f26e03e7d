// How the poster's kernel and its variations share the cells among threads. A thread gets one strand: a line
// of cells, too short to overflow a 16-bit counter.
#pragma once

#include "variants/minkowski/model/bitmap.hpp"

namespace reprise::minkowski {

constexpr int longest_strand = 1 << 15;

/// `TileY` x `TileZ` neighbouring rows go to consecutive threads; 1 x 1 is the poster's numbering.
template <int TileY, int TileZ>
struct RowStrands {
  Cells cells;

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t rows() const {
    return std::int64_t{round_up(cells.count.y, TileY)} * round_up(cells.count.z, TileZ);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t count() const {
    return rows() * pieces(cells.count.x, longest_strand);
  }

  template <class Tally>
  REPRISE_HOST_DEVICE void walk(const Bitmap& bitmap, std::int64_t strand, Tally& tally) const {
    const int x = static_cast<int>(strand / rows()) * longest_strand;
    const std::int64_t tile = strand % rows() / (TileY * TileZ);
    const int tiles_y = pieces(cells.count.y, TileY);
    const int y = static_cast<int>(tile % tiles_y * TileY + strand % TileY);
    const int z = static_cast<int>(tile / tiles_y * TileZ + strand / TileY % TileZ);
    if (y >= cells.count.y || z >= cells.count.z) return;
    walk_along_x(bitmap, cells.origin + x, cells.origin + y, cells.origin_z + z,
                 std::min(cells.count.x - x, int{longest_strand}), tally);
  }
};

/// The loops swapped: threads lie along x, and each walks along z.
struct PillarStrands {
  Cells cells;

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t count() const {
    return cells.count.plane() * pieces(cells.count.z, longest_strand);
  }

  template <class Tally>
  REPRISE_HOST_DEVICE void walk(const Bitmap& bitmap, std::int64_t strand, Tally& tally) const {
    const int x = static_cast<int>(strand % cells.count.x);
    const int y = static_cast<int>(strand / cells.count.x % cells.count.y);
    const int z = static_cast<int>(strand / cells.count.plane()) * longest_strand;
    walk_along_z(bitmap, cells.origin + x, cells.origin + y, cells.origin_z + z,
                 std::min(cells.count.z - z, int{longest_strand}), tally);
  }
};

}  // namespace reprise::minkowski
