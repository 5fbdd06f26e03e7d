// Every cell's best sum, four cells to a thread, which keeps four times the loads in flight. The cells are 32
// apart, so equation 1's columns differ by constants and cost no arithmetic. It is bound by the L2 cache.
#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

using cuda::warp_size;

constexpr int block_size = 256;
constexpr int together = 4;
constexpr int warp_cells = together * warp_size;

// For cells that all have the stages up to `count`.
template <Algorithm A>
__device__ void sum_together(const SumPlan& plan, int count, Place first, const SeriesView& read,
                             BestSink sink) {
  const auto place = [&](int k) { return Place{first.series, first.row, first.cell + k * warp_size}; };
  Walk walks[together];
  BestSink::State states[together];
#pragma unroll
  for (int number = 0; number < most_stages; ++number) {
    if (number >= count) break;
    const Stage& stage = plan.stages[number];
#pragma unroll
    for (int term = (1 << number) / 2; term < 1 << number; ++term) {
#pragma unroll
      for (int k = 0; k < together; ++k) {
        if constexpr (is_fractional(A)) {
          walks[k].add<A>(term, first, plan.shape.columns, read.moved_by(k * fraction_of(term)));
        } else if (term < stage.harmonics) {
          walks[k].add<A>(term, place(k), plan.shape.columns, read);
        }
      }
    }
#pragma unroll
    for (int k = 0; k < together; ++k) BestSink::offer(states[k], stage, place(k), walks[k].sum);
  }
#pragma unroll
  for (int k = 0; k < together; ++k) sink.keep(states[k], plan, place(k));
}

template <Algorithm A>
__global__ void __launch_bounds__(block_size, 4)
    find_best(const SumPlan plan, const float* __restrict__ powers, Tiles tiles, BestSink sink) {
  const int start = tiles.first() + threadIdx.x / warp_size * warp_cells;
  Place place = plan.shape.place(tiles.line(), start + threadIdx.x % warp_size);
  const SeriesView read(powers, plan.shape, place.series);
  int reached = 0;
  int covered = 0;
#pragma unroll
  for (const Stage& stage : plan.stages) {  // An unused stage ends at 0, and so counts for nothing.
    reached += start < stage.end ? 1 : 0;
    covered += start + warp_cells <= stage.end ? 1 : 0;
  }
  if (covered > 0 && covered == reached) {
    sum_together<A>(plan, covered, place, read, sink);
    return;
  }
#pragma unroll 1
  for (; place.cell < min(start + warp_cells, plan.shape.columns); place.cell += warp_size)
    sum_cell<A>(plan, place, read, sink);
}

}  // namespace

void find_best_sums(const SumJob& job) {
  const Tiles tiles(job.plan.shape.lines(), job.plan.shape.columns, together * block_size);
  with_algorithm(job.plan.algorithm, [&](auto algorithm) {
    cuda::launch(find_best<algorithm()>, {tiles.count, block_size}, job.stream, job.plan, job.powers, tiles,
                 std::get<BestSink>(job.sink));
  });
}

}  // namespace reprise::pulsar
