// The direct port: each thread reads its own terms from global memory. It is bound by the L2 cache. Equation
// 1 reads every power 8.5 times for 16 harmonics, and the whole-bin sums use one float of most sectors.
#include "variants/pulsar/published/sum_by_cell.hpp"

#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

template <Algorithm A, class Sink>
__global__ void sum_cells(const SumPlan plan, const float* __restrict__ powers, Tiles tiles, Sink sink) {
  const int line = tiles.line() * blockDim.y + threadIdx.y;
  const int cell = tiles.first() + threadIdx.x;
  if (line >= plan.shape.lines() || cell >= plan.stages[0].end) return;
  const Place place = plan.shape.place(line, cell);
  sum_cell<A>(plan, place, SeriesView(powers, plan.shape, place.series), sink);
}

}  // namespace

void sum_by_cell(const SumJob& job, dim3 block) {
  const Tiles tiles(pieces<int>(job.plan.shape.lines(), block.y), job.plan.stages[0].end, block.x);
  with_kernel_types(job, [&]<class Sink>(auto algorithm, Sink sink) {
    cuda::launch(sum_cells<algorithm(), Sink>, {tiles.count, block}, job.stream, job.plan, job.powers, tiles,
                 sink);
  });
}

}  // namespace reprise::pulsar
