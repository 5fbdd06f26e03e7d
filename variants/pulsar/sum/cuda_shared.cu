// For each term, a block copies all the columns that its cells need to shared memory, so that every read of
// global memory is coalesced. It moves no fewer bytes, and is bound by them and by two barriers a term.
#include "variants/pulsar/gpu/sum_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"
#include "variants/pulsar/sum/factories.hpp"

namespace reprise::pulsar {
namespace {

constexpr int cells_in_block = 256;

template <Algorithm A, class Sink>
__global__ void sum_staged(const SumPlan plan, const float* __restrict__ powers, Tiles tiles, Sink sink) {
  auto* const staged = cuda::shared_memory<float>();
  const int first = tiles.first();
  const Place place{tiles.line(), 0, first + static_cast<int>(threadIdx.x)};
  const SeriesView spectrum(powers, plan.shape, place.series);
  Walk walk;
  typename Sink::State state;
  int term = 0;
  for (int number = 0; number < plan.count && first < plan.stages[number].end; ++number) {
    const Stage& stage = plan.stages[number];
    for (; term < stage.harmonics; ++term) {
      const Columns needed = columns_of<A>(term, {first, min(first + cells_in_block, stage.end) - 1});
      __syncthreads();
      for (int column = needed.first + threadIdx.x; column <= min(needed.last, plan.shape.columns - 1);
           column += cells_in_block)
        staged[column - needed.first] = spectrum(0, column);
      __syncthreads();
      if (place.cell < stage.end)
        walk.add<A>(term, place, plan.shape.columns,
                    [&](int, int column) { return staged[column - needed.first]; });
    }
    if (place.cell < stage.end) sink.offer(state, stage, place, walk.sum);
  }
  if (place.cell < plan.stages[0].end) sink.keep(state, plan, place);
}

class Shared : public GpuSumSteps {
 public:
  explicit Shared(const Setup<HarmonicSum>& setup) : GpuSumSteps(setup.input, setup.output) {}

 private:
  void sum(const SumJob& job) override {
    const SumPlan& plan = job.plan;
    const Tiles tiles(plan.shape.series, plan.stages[0].end, cells_in_block);
    const std::size_t floats = cells_in_block * (is_fractional(plan.algorithm) ? 1 : plan.harmonics()) + 1;
    with_kernel_types(job, [&]<class Sink>(auto algorithm, Sink sink) {
      cuda::launch(sum_staged<algorithm(), Sink>, {tiles.count, cells_in_block, floats * sizeof(float)},
                   job.stream, plan, job.powers, tiles, sink);
    });
  }
};

}  // namespace

std::unique_ptr<SumSteps> sums_in_shared_memory(const Setup<HarmonicSum>& setup) {
  return std::make_unique<Shared>(setup);
}

}  // namespace reprise::pulsar
