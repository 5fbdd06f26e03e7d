#include "variants/pulsar/cpu/fast_steps.hpp"
#include "variants/pulsar/cpu/sum_steps.hpp"

namespace reprise::pulsar {

std::unique_ptr<SumSteps> HarmonicSums::cpu_steps(const Input& input, Output& output) {
  return std::make_unique<CpuSumSteps<FastSums>>(input, output, FastSums(input.plan));
}

std::unique_ptr<SearchSteps> PulsarSearch::cpu_steps(const Input& input, Output& /*output*/) {
  return std::make_unique<FastCpuSteps>(input);
}

}  // namespace reprise::pulsar
