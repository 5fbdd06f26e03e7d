#include "harness/split.hpp"
#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

class SplitBySeries final : public Hybrid<HarmonicSum, OnGpu<HarmonicSum>> {
 public:
  explicit SplitBySeries(const Setup<HarmonicSum>& setup) : Hybrid(setup) {
    calibrate(setup, setup.input.plan.shape.series);
  }

 private:
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_series) override {
    const SumPlan rest = input.plan.for_series(input.plan.shape.series - gpu_series);
    const std::int64_t start = input.plan.shape.index({gpu_series, 0, 0});
    Candidates from_cpu;
    run_on(input.plan.for_series(gpu_series), input, output, stages, [&] {
      const auto scope = stages.scope("sum_on_cpu");
      const PlainSums cpu(/*parallel=*/true);
      if (input.best) {
        cpu.best(rest, input.powers.data() + start,
                 {output.sums.data() + start, output.harmonics.data() + start});
      } else {
        from_cpu = cpu.candidates(rest, input.powers.data() + start);
      }
    });
    for (Candidate& candidate : from_cpu) candidate.place.series += gpu_series;
    output.candidates.insert(output.candidates.end(), from_cpu.begin(), from_cpu.end());
  }
};

const RegisterVariant<HarmonicSum, SplitBySeries> registration{{
    .name = "hybrid",
    .description = "cuda-naive on the first series while openmp takes the rest",
    .needs = Needs::GpuAndThreads,
    .parameters = {split_parameter()},
}};

}  // namespace
}  // namespace reprise::pulsar
