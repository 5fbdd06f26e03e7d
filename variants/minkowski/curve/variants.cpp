// The variants of `minkowski-curve`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/minkowski/cpu/steps.hpp"
#include "variants/minkowski/curve/workload.hpp"
#include "variants/minkowski/engine/by_level.hpp"
#include "variants/minkowski/published/plain.hpp"

namespace reprise::minkowski {
namespace {

void add_curve_variants(Ladder<MinkowskiCurve>& ladder) {
  ladder.add(
      {.name = "serial", .description = "plain loops on one core, for each level", .needs = Needs::OneThread},
      [](const auto& setup) {
        return std::make_unique<CpuSteps<PlainAnalysis>>(setup.input, setup.output, /*parallel=*/false);
      });
  ladder.add({.name = "cpu-by-level",
              .description = "minkowski's cpu-tuned, for each level",
              .needs = Needs::Threads},
             [](const auto& setup) { return cpu_steps_by_level(setup.input, setup.output); });
  ladder.add_cuda(
      {.name = "cuda-by-level", .description = "minkowski's cuda-tuned, for each level", .needs = Needs::Gpu},
      [](const auto& setup) { return gpu_steps_by_level(setup.input, setup.output); });
  ladder.add({.name = "cpu-tuned",
              .description = "one pass, which sorts each cell's corners and counts where they enter",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return Minkowski::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "that pass, with the counts in shared memory",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return Minkowski::gpu_steps(setup.input, setup.output); });
}

const Ladder<MinkowskiCurve> curve_ladder(add_curve_variants);

}  // namespace
}  // namespace reprise::minkowski
