#include "variants/minkowski/engine/whole_volume.hpp"

#include <algorithm>

#include "variants/minkowski/engine/by_level.hpp"
#include "variants/minkowski/model/sweep.hpp"

namespace reprise::minkowski {

// The CPU takes one threshold about as fast as the voxels reach a GPU, so that repays its start only for
// many.
double one_core_seconds(Extent extent, std::span<const Threshold> thresholds) {
  constexpr double seconds_per_voxel = 4e-10;
  const std::size_t sweeps = plan_sweeps(thresholds, passes_worth_a_sweep).size();
  const std::size_t passes = sweeps > 0 ? sweeps * passes_worth_a_sweep : thresholds.size();
  return seconds_per_voxel * static_cast<double>(extent.voxels()) * static_cast<double>(passes - 1);
}

// Bit k of a corner's number is its place on axis k.
Counts along_true_axes(const Counts& counts, const std::array<int, 3>& axes) {
  Counts moved = counts;
  for (unsigned pattern = 0; pattern < pattern_count; ++pattern) {
    unsigned target = 0;
    for (unsigned corner = 0; corner < 8; ++corner) {
      unsigned place = 0;
      for (unsigned k = 0; k < 3; ++k) place |= (corner >> k & 1U) << axes[k];
      target |= (pattern >> corner & 1U) << place;
    }
    moved.patterns[target] = counts.patterns[pattern];
  }
  return moved;
}

void note_if_thin(Extent extent, Border border, std::vector<std::string>& notes) {
  if (std::min({extent.x, extent.y, extent.z}) > 1) return;
  notes.emplace_back(border == Border::Padded
                         ? "the volume is one voxel thick"
                         : "the volume is one voxel thick, so it has no interior and every figure is 0");
}

void note_nans(const Counts& counts, std::vector<std::string>& notes) {
  if (counts.nans > 0)
    notes.push_back("NaN voxels count as background; there are " + std::to_string(counts.nans));
}

}  // namespace reprise::minkowski
