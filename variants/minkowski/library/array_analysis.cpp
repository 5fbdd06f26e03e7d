#include "variants/minkowski/library/array_analysis.hpp"

#include <algorithm>

#include "datasets/element_types.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/minkowski/engine/by_level.hpp"
#include "variants/minkowski/engine/whole_volume.hpp"

namespace reprise::minkowski {
namespace {

// A threshold that does for bytes what the given one does for the truth values that they stand for.
Threshold for_truth_bytes(Threshold threshold) {
  const bool admits_false = threshold.admits(0);
  const double level = admits_false == threshold.admits(1) ? 256 : 1;
  return {admits_false ? Op::Lt : Op::Ge, level};
}

// The bitmap and a sweep's ranks grow with the slab, even if it is read in place. A copy on the host should
// stay in the cache, if that leaves the plane that two slabs share a small part.
std::int64_t usual_slab_voxels(const ArrayView& voxels, ElementType type, Processor processor) {
  if (is_plain(voxels, type) && voxels.gpu.has_value() == processor.is_gpu) return 1 << 30;
  constexpr std::int64_t most_copied = 1 << 28;
  if (processor.is_gpu) return most_copied;
  return std::clamp<std::int64_t>(32 * voxels.shape[1] * voxels.shape[2], 1 << 22, most_copied);
}

// The steps read the levels in each run, unless they have planned sweeps from them.
bool can_serve(const Minkowski::Input& made_for, const Minkowski::Input& slab) {
  const auto is_same = [&](Threshold first, Threshold second) {
    return slab.thresholds.size() < passes_worth_a_sweep ||
           (first.op == second.op && first.level == second.level);
  };
  return made_for.type == slab.type && made_for.extent == slab.extent &&
         std::ranges::equal(made_for.thresholds, slab.thresholds, is_same);
}

}  // namespace

Engine<Minkowski>& ArrayAnalysis::engine_for(const Minkowski::Input& slab, Processor processor) {
  for (SlabEngine& known : engines_) {
    if (!is_same_processor(known.processor, processor) || !can_serve(known.input, slab)) continue;
    known.input = slab;
    return known.engine;
  }
  if (engines_.size() == 2) engines_.pop_front();
  return engines_.emplace_back(slab, processor).engine;
}

std::vector<Counts> ArrayAnalysis::count(ArrayView voxels, std::vector<Threshold> thresholds, Border border,
                                         Processor processor, RunInfo& info, std::int64_t slab_voxels) {
  if (voxels.type == ElementType::Bool) {
    voxels.type = ElementType::UInt8;
    std::ranges::transform(thresholds, thresholds.begin(), for_truth_bytes);
  }
  // The array is taken in the order of its memory, so that a transposed one needs no copy.
  std::vector order{0, 1, 2};
  std::ranges::stable_sort(order, std::greater{}, [&](int axis) { return std::abs(voxels.strides[axis]); });
  voxels = permuted(voxels, order);

  std::vector<Counts> total(thresholds.size());
  Minkowski::Input slab{.type = voxel_type_for(voxels.type),
                        .extent = {static_cast<int>(voxels.shape[2]), static_cast<int>(voxels.shape[1]), 0},
                        .thresholds = std::move(thresholds)};
  const ElementType type = element_type_of(slab.type);
  if (slab_voxels == 0) slab_voxels = usual_slab_voxels(voxels, type, processor);
  const std::int64_t planes = std::max<std::int64_t>(slab_voxels / slab.extent.plane(), 2);
  for (std::int64_t first = 0, end = 0; end < voxels.shape[0]; first = end - 1) {
    end = std::min(first + planes, voxels.shape[0]);
    slab.extent.z = static_cast<int>(end - first);
    slab.bounds = {.border = border, .is_first = first == 0, .is_last = end == voxels.shape[0]};
    slab.borrowed = reader_.place(sliced(voxels, 0, first, end - first), type, processor).data;
    info.engine_s += reader_.link_s();
    Engine<Minkowski>& engine = engine_for(slab, processor);
    const EngineTimer timer(info);
    const Analyses& partial = engine.run();
    for (std::size_t k = 0; k < total.size(); ++k) total[k] += partial.counts[k];
  }
  if (!std::ranges::is_sorted(order)) {
    for (Counts& counts : total) counts = along_true_axes(counts, {2 - order[2], 2 - order[1], 2 - order[0]});
  }
  return total;
}

}  // namespace reprise::minkowski
