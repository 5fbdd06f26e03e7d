// Every cell's best sum, with several cells to a thread, which keeps that many times the loads in flight. The
// cells are 32 apart, so equation 1's columns differ by constants and cost no arithmetic. It is bound by its
// loads, one for each term, which the caches serve.
#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

using cuda::warp_size;

constexpr int block_size = 256;

// One thread's cells, which all have the same stages and are wanted at each of them.
template <Algorithm A>
class CellsTogether {
 public:
  static constexpr int count = A == Algorithm::Presto ? 8 : 4;

  // Adds the stages from `Number` up to `stages`. The compiler would not unroll a loop over them, and would
  // then work out each term's place at run time.
  template <int Number = 0>
  __device__ __forceinline__ void add_stages(const SumPlan& plan, int stages, Place first,
                                             const SeriesView& read) {
    const Stage stage = plan.stages[Number];
#pragma unroll
    for (int term = (1 << Number) / 2; term < 1 << Number; ++term) {
#pragma unroll
      for (int k = 0; k < count; ++k) {
        Walk& walk = walks_[k];
        if constexpr (is_fractional(A)) {
          walk.add<A>(term, first, plan.shape.columns, read.moved_by(k * fraction_of(term)));
        } else if (term < stage.harmonics) {
          walk.add<A>(term, {first.series, first.row, first.cell + k * warp_size}, plan.shape.columns, read);
        }
      }
    }
#pragma unroll
    for (int k = 0; k < count; ++k) {
      // This is BestSink::offer(), less the tests whose answers are known here.
      BestSink::State& best = best_[k];
      const float snr = stage.snr(walks_[k].sum);
      const bool is_better = Number == 0 || snr > best.snr;
      best.sum = is_better ? walks_[k].sum : best.sum;
      best.snr = is_better ? snr : best.snr;
      best.harmonics = is_better ? stage.harmonics : best.harmonics;
    }
    if constexpr (Number + 1 < most_stages) {
      if (Number + 1 < stages) add_stages<Number + 1>(plan, stages, first, read);
    }
  }

  // The stores stream past the cache, which leaves it to the powers. Clang has no __stcs().
  __device__ void store(BestSink sink, std::int64_t index) const {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      const std::int64_t at = index + k * warp_size;
      asm volatile("st.global.cs.f32 [%0], %1;" ::"l"(sink.sums + at), "f"(best_[k].sum));
      asm volatile("st.global.cs.u8 [%0], %1;" ::"l"(sink.harmonics + at), "r"(best_[k].harmonics));
    }
  }

 private:
  Walk walks_[count];
  BestSink::State best_[count];
};

template <Algorithm A>
__global__ void __launch_bounds__(block_size, 4)
    find_best(const SumPlan plan, const float* __restrict__ powers, Tiles tiles, BestSink sink) {
  constexpr int warp_cells = CellsTogether<A>::count * warp_size;
  const int start = tiles.first() + threadIdx.x / warp_size * warp_cells;
  Place place = plan.shape.place(tiles.line(), start + threadIdx.x % warp_size);
  const SeriesView read(powers, plan.shape, place.series);
  int reached = 0;
  int covered = 0;
#pragma unroll
  for (const Stage& stage : plan.stages) {  // An unused stage ends at 0, and so counts for nothing.
    reached += start < stage.end ? 1 : 0;
    covered += start >= stage.first && start + warp_cells <= stage.end ? 1 : 0;
  }
  if (covered > 0 && covered == reached) {
    CellsTogether<A> cells;
    cells.add_stages(plan, covered, place, read);
    cells.store(sink, plan.shape.index(place));
    return;
  }
#pragma unroll 1
  for (; place.cell < min(start + warp_cells, plan.shape.columns); place.cell += warp_size)
    sum_cell<A>(plan, place, read, sink);
}

}  // namespace

void find_best_sums(const SumJob& job) {
  with_algorithm(job.plan.algorithm, [&](auto algorithm) {
    const Tiles tiles(job.plan.shape.lines(), job.plan.shape.columns,
                      CellsTogether<algorithm()>::count * block_size);
    cuda::launch(find_best<algorithm()>, {tiles.count, block_size}, job.stream, job.plan, job.powers, tiles,
                 std::get<BestSink>(job.sink));
  });
}

}  // namespace reprise::pulsar
