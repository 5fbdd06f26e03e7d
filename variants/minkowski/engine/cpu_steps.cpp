#include "variants/minkowski/cpu/fast.hpp"
#include "variants/minkowski/cpu/steps.hpp"

namespace reprise::minkowski {

std::unique_ptr<Steps> Minkowski::cpu_steps(const Input& input, Output& output) {
  return std::make_unique<CpuSteps<FastAnalysis>>(input, output);
}

}  // namespace reprise::minkowski
