#include "variants/pulsar/gpu/fast_steps.hpp"
#include "variants/pulsar/gpu/sum_steps.hpp"

namespace reprise::pulsar {
namespace {

class ScreenedSumSteps final : public GpuSumSteps {
 public:
  ScreenedSumSteps(const HarmonicSums::Input& given, HarmonicSums::Output& wanted)
      : GpuSumSteps(given, wanted), screened_(given.plan) {}

 private:
  void sum(const SumJob& job) override { screened_.queue(job); }

  ScreenedSums screened_;
};

class FastGpuSteps : public GpuSearchSteps {
 public:
  explicit FastGpuSteps(const PulsarSearch::Input& input)
      : GpuSearchSteps(input), search_plan_(input.plan), sums_(input.plan.sums.for_series(batch())) {}

 private:
  void add_byte_channels(const Dedispersion& job) override { add_packed_channels(job, search_plan_, stream); }
  void correlate(const Correlation& job) override { correlate_folded(job, stream); }
  void queue_sums(const SumJob& job) override { sums_.queue(job); }

  const SearchPlan& search_plan_;
  ScreenedSums sums_;
};

}  // namespace

std::unique_ptr<SumSteps> HarmonicSums::gpu_steps(const Input& input, Output& output) {
  return std::make_unique<ScreenedSumSteps>(input, output);
}

std::unique_ptr<SearchSteps> PulsarSearch::gpu_steps(const Input& input, Output& /*output*/) {
  return std::make_unique<FastGpuSteps>(input);
}

}  // namespace reprise::pulsar
