// A cell is 2 x 2 x 2 voxels. Its pattern has bit i + 2j + 4k set if voxel (x + i, y + j, z + k) is in the
// object.
#pragma once

#include <array>

#include "datasets/volume.hpp"

namespace reprise::minkowski {

constexpr int pattern_count = 256;

enum class Border : char {
  Padded,    ///< Background surrounds the volume, so objects are closed.
  Interior,  ///< Only the cells within the volume count, so a cut by the border is no surface.
};

/// How a volume ends. It may be one slab of a larger one: slabs that share a plane have counts that add up.
struct Bounds {
  Border border = Border::Padded;
  bool is_first = true;  ///< If not, plane 0 is the last of the slab before, which counted its NaNs.
  bool is_last = true;

  [[nodiscard]] REPRISE_HOST_DEVICE int first_own_plane() const { return is_first ? 0 : 1; }
};

/// The cells that count. Cell (0, 0, 0) starts at voxel (origin, origin, origin_z).
struct Cells {
  int origin = 0;
  int origin_z = 0;
  Extent count;

  Cells(Extent voxels, Bounds bounds) {
    const int pad = bounds.border == Border::Padded ? 1 : 0;
    origin = -pad;
    origin_z = bounds.is_first ? -pad : 0;
    count = {voxels.x - 1 + 2 * pad, voxels.y - 1 + 2 * pad,
             voxels.z - 1 - origin_z + (bounds.is_last ? pad : 0)};
  }
};

/// The type of CUDA's 64-bit atomics.
using Count = unsigned long long;

struct Counts {
  std::array<Count, pattern_count> patterns{};
  Count nans = 0;  ///< Voxels that are not a number.

  Counts& operator+=(const Counts& other) {
    for (int p = 0; p < pattern_count; ++p) patterns[p] += other.patterns[p];
    nans += other.nans;
    return *this;
  }
  bool operator==(const Counts&) const = default;
};

}  // namespace reprise::minkowski
