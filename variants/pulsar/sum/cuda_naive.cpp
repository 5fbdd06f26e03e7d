// The variants whose kernel has a thread for each cell: alone on the GPU, and beside the CPU.
#include "harness/split.hpp"
#include "variants/pulsar/gpu/sum_steps.hpp"
#include "variants/pulsar/published/sum_by_cell.hpp"
#include "variants/pulsar/sum/factories.hpp"

namespace reprise::pulsar {
namespace {

class NaiveSteps : public GpuSumSteps {
 public:
  NaiveSteps(const HarmonicSums::Input& given, HarmonicSums::Output& wanted, dim3 block = 256)
      : GpuSumSteps(given, wanted), block_(block) {}

 private:
  void sum(const SumJob& job) override { sum_by_cell(job, block_); }

  dim3 block_;
};

class SplitSteps final : public NaiveSteps {
 public:
  explicit SplitSteps(const Setup<HarmonicSum>& setup) : NaiveSteps(setup.input, setup.output) {}

  void split(int gpu_series) { series = gpu_series; }

  Candidates find_candidates(Stages& stages) override {
    Candidates all = NaiveSteps::find_candidates(stages);
    for (Candidate& candidate : from_cpu_) candidate.place.series += series;
    all.insert(all.end(), from_cpu_.begin(), from_cpu_.end());
    return all;
  }

 private:
  void meanwhile(Stages& stages) override {
    const auto scope = stages.scope("sum_on_cpu");
    const SumPlan rest = input.plan.for_series(input.plan.shape.series - series);
    const std::int64_t start = input.plan.shape.index({series, 0, 0});
    const PlainSums cpu(/*parallel=*/true);
    if (input.best) {
      cpu.best(rest, input.powers.data() + start,
               {output.sums.data() + start, output.harmonics.data() + start});
    } else {
      from_cpu_ = cpu.candidates(rest, input.powers.data() + start);
    }
  }

  Candidates from_cpu_;
};

}  // namespace

std::unique_ptr<SumSteps> naive_sums(const HarmonicSums::Input& input, HarmonicSums::Output& output,
                                     unsigned cells, unsigned lines) {
  return std::make_unique<NaiveSteps>(input, output, dim3(cells, lines));
}

std::unique_ptr<Variant<HarmonicSum>> split_by_series(const Setup<HarmonicSum>& setup) {
  return std::make_unique<HybridPipeline<HarmonicSum, SplitSteps>>(setup, setup.input.plan.shape.series);
}

}  // namespace reprise::pulsar
