// The variants of `diffusion`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/minkowski/diffusion/factories.hpp"
#include "variants/minkowski/diffusion/on_cpu.hpp"

namespace reprise::minkowski {
namespace {

void add_diffusion_variants(Ladder<Diffusion>& ladder) {
  ladder.add({.name = "serial",
              .description = "simulation and analysis in plain loops on one core",
              .needs = Needs::OneThread},
             [](const auto& setup) { return std::make_unique<PlainDiffusion</*Parallel=*/false>>(setup); });
  ladder.add({.name = "openmp",
              .description = "the same loops, with rows shared among threads",
              .needs = Needs::Threads,
              .follows = "Multicore Implementation"},
             [](const auto& setup) { return std::make_unique<PlainDiffusion</*Parallel=*/true>>(setup); });
  ladder.add_cuda(
      {.name = "cuda-hfht",
       .description = "steps on the GPU, and the field copied to the host for openmp's analysis",
       .needs = Needs::GpuAndThreads,
       .follows = "HFHT",
       .parameters = {inner_stages_parameter(),
                      {.name = "copy_back",
                       .description =
                           "the authors' program returns the field to the GPU, though it is unchanged",
                       .default_value = "yes",
                       .numbers = Numbers::None,
                       .words = {"yes", "no"}}}},
      [](const auto& setup) { return hfht(setup); });
  ladder.add_cuda({.name = "cuda-cfht",
                   .description = "the poster's kernels after the step, and only the histogram copied",
                   .needs = Needs::Gpu,
                   .follows = "CFHT",
                   .parameters = {inner_stages_parameter()}},
                  [](const auto& setup) { return cfht(setup, Level::Sequential); });
  ladder.add_cuda({.name = "cuda-streams",
                   .description = "cuda-cfht with the analysis on a second stream, and no wait on the host",
                   .needs = Needs::Gpu,
                   .follows = "Future Work",
                   .parameters = {inner_stages_parameter()}},
                  [](const auto& setup) { return cfht(setup, Level::Streams); });
  ladder.add_cuda({.name = "cuda-fused",
                   .description = "cuda-streams with the bitmap made by the step",
                   .needs = Needs::Gpu,
                   .follows = "Future Work",
                   .parameters = {inner_stages_parameter()}},
                  [](const auto& setup) { return cfht(setup, Level::Fused); });
  ladder.add_cuda({.name = "cuda-fused-moments",
                   .description = "cuda-fused with the moments, if asked for, summed by the step too",
                   .needs = Needs::Gpu,
                   .follows = "Future Work",
                   .parameters = {inner_stages_parameter()}},
                  [](const auto& setup) { return cfht(setup, Level::FusedMoments); });
  ladder.add(
      {.name = "cpu-tuned",
       .description = "each row thresholded while it is in cache, and 64 uniform cells counted at once",
       .needs = Needs::Threads,
       .tuned = true},
      [](const auto& setup) { return tuned_on_cpu(setup); });
  ladder.add_cuda(
      {.name = "cuda-tuned",
       .description = "the bitmap and moments made by the step, and several bitmaps counted in one launch",
       .needs = Needs::Gpu,
       .parameters = {inner_stages_parameter(),
                      {.name = "batch",
                       .description = "analyses counted together; their results reach the host that late",
                       .default_value = "auto",
                       .numbers = Numbers::Whole,
                       .low = 1,
                       .high = 64,
                       .words = {"auto"}}},
       .tuned = true},
      [](const auto& setup) { return tuned_on_gpu(setup); });
}

const Ladder<Diffusion> diffusion_ladder(add_diffusion_variants);

}  // namespace
}  // namespace reprise::minkowski
