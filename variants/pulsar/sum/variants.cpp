// The variants of `harmonic-sum`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "harness/split.hpp"
#include "variants/pulsar/sum/factories.hpp"

namespace reprise::pulsar {
namespace {

void add_sum_variants(Ladder<HarmonicSum>& ladder) {
  ladder.add({.name = "serial",
              .description = "one cell after another, by the definition",
              .needs = Needs::OneThread,
              .follows = "Algorithms"},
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
  ladder.add_cuda(
      {.name = "cuda-naive-2d",
       .description = "cuda-naive in blocks of 32 cells by 8 series",
       .needs = Needs::Gpu},
      [](const auto& setup) { return naive_sums(setup.input, setup.output, /*cells=*/32, /*lines=*/8); });
  ladder.add_cuda({.name = "cuda-shared",
                   .description = "each block stages one harmonic at a time in shared memory",
                   .needs = Needs::Gpu,
                   .follows = "Algorithms"},
                  [](const auto& setup) { return sums_in_shared_memory(setup); });
  ladder.add_cuda({.name = "cuda-loop-swap",
                   .description = "cuda-naive with the harmonics outside: a launch for each",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return sums_with_loops_swapped(setup); });
  ladder.add_cuda({.name = "cuda-bin-major",
                   .description = "cuda-naive on transposed data, so that a warp reads one bin of 32 series",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return bin_major_sums(setup); });
  ladder.add_cuda({.name = "hybrid",
                   .description = "cuda-naive on the first series while openmp takes the rest",
                   .needs = Needs::GpuAndThreads,
                   .parameters = {split_parameter()}},
                  [](const auto& setup) { return split_by_series(setup); });
  ladder.add({.name = "cpu-tuned",
              .description = "upper bounds in bytes pick the few cells worth summing, on all threads",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return HarmonicSum::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "upper bounds in bytes pick the few cells worth summing",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return HarmonicSum::gpu_steps(setup.input, setup.output); });
}

const Ladder<HarmonicSum> sum_ladder(add_sum_variants);

}  // namespace
}  // namespace reprise::pulsar
