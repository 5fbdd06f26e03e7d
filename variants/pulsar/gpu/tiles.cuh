// A one-dimensional grid over lines that are cut into tiles, since there may be more lines than a grid's
// second dimension allows. Blocks start in order, so those in flight share a line, which stays in the L2
// cache.
#pragma once

#include "harness/cuda/launch.cuh"

namespace reprise::pulsar {

struct Tiles {
  Tiles(int lines, int length, int tile) : across(pieces(length, tile)), count(across * lines), size(tile) {}

  [[nodiscard]] __device__ int line() const { return static_cast<int>(blockIdx.x / across); }
  /// Where this block's tile starts in its line.
  [[nodiscard]] __device__ int first() const { return static_cast<int>(blockIdx.x % across) * size; }

  unsigned across;
  unsigned count;
  int size;
};

}  // namespace reprise::pulsar
