// A thread for each cell. Nearly all cells of real data share two patterns, so it is bound by how fast the L2
// cache adds to one address.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/published/poster.hpp"

namespace reprise::minkowski {
namespace {

__global__ void count_cell(Bitmap bitmap, Cells cells, Counts* counts) {
  const std::int64_t cell = cuda::thread_index();
  if (cell >= cells.count.voxels()) return;
  const std::int64_t row = cell / cells.count.x;
  const unsigned pattern =
      pattern_at(bitmap, cells.origin + cell % cells.count.x, cells.origin + row % cells.count.y,
                 cells.origin_z + row / cells.count.y);
  atomicAdd(&counts->patterns[pattern], Count{1});
}

}  // namespace

void count_naively(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) {
  cuda::launch(count_cell, cuda::cover(cells.count.voxels()), stream, bitmap, cells, counts);
}

}  // namespace reprise::minkowski
