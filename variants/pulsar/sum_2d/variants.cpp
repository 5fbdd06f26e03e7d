// The variants of `harmonic-sum-2d`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pulsar/sum/factories.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::pulsar {
namespace {

void add_sum_2d_variants(Ladder<HarmonicSum2d>& ladder) {
  ladder.add({.name = "serial",
              .description = "one cell after another, by the definition",
              .needs = Needs::OneThread,
              .follows = "Harmonic sum"},
             [](const auto& setup) { return plain_sums(setup.input, setup.output, /*parallel=*/false); });
  ladder.add({.name = "openmp",
              .description = "serial, with the cells shared between threads",
              .needs = Needs::Threads,
              .follows = "CPU vs GPU"},
             [](const auto& setup) { return plain_sums(setup.input, setup.output, /*parallel=*/true); });
  ladder.add_cuda({.name = "cuda-naive",
                   .description = "a thread for each cell, which reads global memory",
                   .needs = Needs::Gpu,
                   .follows = "CPU vs GPU"},
                  [](const auto& setup) { return naive_sums(setup.input, setup.output); });
  ladder.add({.name = "cpu-tuned",
              .description = "upper bounds in bytes pick the few cells worth summing, on all threads",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return HarmonicSum2d::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "upper bounds in bytes pick the few cells worth summing",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return HarmonicSum2d::gpu_steps(setup.input, setup.output); });
}

const Ladder<HarmonicSum2d> sum_2d_ladder(add_sum_2d_variants);

}  // namespace
}  // namespace reprise::pulsar
