#include "variants/minkowski/cpu/fast.hpp"
#include "variants/minkowski/cpu/steps.hpp"
#include "variants/minkowski/cpu/sweep_steps.hpp"
#include "variants/minkowski/engine/by_level.hpp"

namespace reprise::minkowski {

std::unique_ptr<Steps> cpu_steps_by_level(const Minkowski::Input& input, Minkowski::Output& output) {
  return std::make_unique<CpuSteps<FastAnalysis>>(input, output);
}

std::unique_ptr<Steps> Minkowski::cpu_steps(const Input& input, Output& output) {
  std::vector<Sweep> sweeps = plan_sweeps(input.thresholds, passes_worth_a_sweep);
  if (sweeps.empty()) return cpu_steps_by_level(input, output);
  return std::make_unique<CpuSweepSteps>(input, output, std::move(sweeps));
}

}  // namespace reprise::minkowski
