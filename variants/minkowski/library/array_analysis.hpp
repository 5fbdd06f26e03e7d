// The analysis of a caller's array, one slab of planes at a time, so that a copy of it is never large.
#pragma once

#include <list>

#include "harness/device/array_reader.hpp"
#include "harness/device/engine.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

class ArrayAnalysis {
 public:
  /// The counts for each threshold, along the array's own axes, of which the last is x. `voxels` has come
  /// from checked_view(). A slab has at most `slab_voxels` if that is above 0, but never under two planes.
  std::vector<Counts> count(ArrayView voxels, std::vector<Threshold> thresholds, Border border,
                            Processor processor, RunInfo& info, std::int64_t slab_voxels = 0);

 private:
  struct SlabEngine {
    SlabEngine(Minkowski::Input slab, Processor where)
        : input(std::move(slab)), processor(where), engine(input, where) {}

    Minkowski::Input input;
    Processor processor;
    Engine<Minkowski> engine;
  };

  Engine<Minkowski>& engine_for(const Minkowski::Input& slab, Processor processor);

  ArrayReader reader_;
  std::list<SlabEngine> engines_;  // The last slab is usually thinner, so there may be two.
};

}  // namespace reprise::minkowski
