// The variants of `minkowski`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "harness/split.hpp"
#include "variants/minkowski/analysis/factories.hpp"
#include "variants/minkowski/cpu/steps.hpp"
#include "variants/minkowski/published/plain.hpp"

namespace reprise::minkowski {
namespace {

void add_analysis_variants(Ladder<Minkowski>& ladder) {
  ladder.add({.name = "serial", .description = "plain loops on one core", .needs = Needs::OneThread},
             [](const auto& setup) {
               return std::make_unique<CpuSteps<PlainAnalysis>>(setup.input, setup.output,
                                                                /*parallel=*/false);
             });
  ladder.add({.name = "openmp",
              .description = "the same loops, with rows shared among threads",
              .needs = Needs::Threads,
              .follows = "Multicore Implementation"},
             [](const auto& setup) {
               return std::make_unique<CpuSteps<PlainAnalysis>>(setup.input, setup.output, /*parallel=*/true);
             });
  ladder.add_cuda({.name = "cuda-naive",
                   .description = "a thread for each cell, and atomics in global memory",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return poster_steps(setup, Histogram::Naive); });
  ladder.add_cuda(
      {.name = "cuda-shared",
       .description = "shuffles pack the bits; 64 threads a block, each with a row and 16-bit counters",
       .needs = Needs::Gpu,
       .follows = "GPGPU Implementation"},
      [](const auto& setup) { return poster_steps(setup, Histogram::Poster); });
  ladder.add_cuda({.name = "cuda-large-blocks",
                   .description = "cuda-shared with a histogram for each warp, which allows larger blocks",
                   .needs = Needs::Gpu,
                   .follows = "Future Work",
                   .parameters = {{.name = "warps",
                                   .description = "in a block, of 32 threads each",
                                   .default_value = 8.0,
                                   .numbers = Numbers::Whole,
                                   .low = 1,
                                   .high = 32}}},
                  [](const auto& setup) { return poster_steps(setup, Histogram::LargeBlocks); });
  ladder.add_cuda(
      {.name = "cuda-shared-2d", .description = "cuda-shared with blocks of 8 x 8 rows", .needs = Needs::Gpu},
      [](const auto& setup) { return poster_steps(setup, Histogram::Blocks2d); });
  ladder.add_cuda({.name = "cuda-loop-swap",
                   .description = "cuda-shared with threads along x, each walking along z",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return poster_steps(setup, Histogram::LoopsSwapped); });
  ladder.add_cuda({.name = "hybrid",
                   .description = "cuda-shared on the first planes while openmp takes the rest",
                   .needs = Needs::GpuAndThreads,
                   .follows = "The histogram is additive",
                   .parameters = {split_parameter()}},
                  [](const auto& setup) { return split_by_planes(setup); });
  ladder.add({.name = "cpu-tuned",
              .description = "vector comparisons, and 64 uniform cells counted at once",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return Minkowski::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "16-byte loads, 32 patterns at once, and counters that never collide",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return Minkowski::gpu_steps(setup.input, setup.output); });
}

const Ladder<Minkowski> analysis_ladder(add_analysis_variants);

}  // namespace
}  // namespace reprise::minkowski
