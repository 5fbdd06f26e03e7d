// One launch adds one term to every cell. The sums so far wait in global memory, whose bandwidth bounds it.
#include "variants/pulsar/gpu/sum_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"
#include "variants/pulsar/sum/factories.hpp"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;

struct Partial {
  float* sums;
  std::uint8_t* drifts;  // Only the algorithm Greedy has drifts.
};

template <Algorithm A, class Sink>
__global__ void add_term(const SumPlan plan, const float* __restrict__ powers, Stage stage, int term,
                         Tiles tiles, Partial partial, Sink sink) {
  const Place place{tiles.line(), 0, tiles.first() + static_cast<int>(threadIdx.x)};
  if (place.cell >= stage.end) return;
  const std::int64_t index = plan.shape.index(place);
  Walk walk;
  if (term > 0) walk = {partial.sums[index], A == Algorithm::Greedy ? partial.drifts[index] : 0};
  walk.add<A>(term, place, plan.shape.columns, SeriesView(powers, plan.shape, place.series));
  partial.sums[index] = walk.sum;
  if (A == Algorithm::Greedy) partial.drifts[index] = static_cast<std::uint8_t>(walk.drift);
  if (term + 1 < stage.harmonics) return;
  auto state = term > 0 ? sink.resume(plan, place) : typename Sink::State{};
  sink.offer(state, stage, place, walk.sum);
  sink.keep(state, plan, place);
}

class LoopSwap : public GpuSumSteps {
 public:
  explicit LoopSwap(const Setup<HarmonicSum>& setup)
      : GpuSumSteps(setup.input, setup.output),
        sums_(setup.input.powers.size()),
        drifts_(setup.input.plan.algorithm == Algorithm::Greedy ? sums_.size() : 0) {}

 private:
  void sum(const SumJob& job) override {
    with_kernel_types(job, [&]<class Sink>(auto algorithm, Sink sink) {
      for (int term = 0; term < job.plan.harmonics(); ++term) {
        const Stage stage = job.plan.stage_of(term + 1);
        const Tiles tiles(job.plan.shape.series, stage.end, block_size);
        cuda::launch(add_term<algorithm(), Sink>, {tiles.count, block_size}, job.stream, job.plan, job.powers,
                     stage, term, tiles, Partial{sums_.data(), drifts_.data()}, sink);
      }
    });
  }

  cuda::Buffer<float> sums_;
  cuda::Buffer<std::uint8_t> drifts_;
};

}  // namespace

std::unique_ptr<SumSteps> sums_with_loops_swapped(const Setup<HarmonicSum>& setup) {
  return std::make_unique<LoopSwap>(setup);
}

}  // namespace reprise::pulsar
