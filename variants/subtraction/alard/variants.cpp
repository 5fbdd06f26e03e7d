// The variants of `subtraction`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "harness/split.hpp"
#include "variants/subtraction/alard/factories.hpp"
#include "variants/subtraction/cpu/plain_steps.hpp"

namespace reprise::subtraction {
namespace {

void add_alard_variants(Ladder<Subtraction>& ladder) {
  ladder.add({.name = "serial",
              .description = "the HOTPANTS algorithm as plain loops on one core",
              .needs = Needs::OneThread,
              .follows = "Algorithm 1"},
             [](const auto& setup) { return std::make_unique<PlainSteps>(setup, /*parallel=*/false); });
  ladder.add({.name = "openmp",
              .description = "the same loops, with stamps and cells shared among threads",
              .needs = Needs::Threads,
              .follows = "OpenMP-HOTPANTS"},
             [](const auto& setup) { return std::make_unique<PlainSteps>(setup, /*parallel=*/true); });
  ladder.add_cuda({.name = "cuda",
                   .description = "kernels W, Q, B, M, B2, kernel and convolution, with the rest on one core",
                   .needs = Needs::Gpu,
                   .follows = "CUDA-HOTPANTS"},
                  [](const auto& setup) { return paper_steps(setup, {}); });
  ladder.add_cuda({.name = "cuda-32x32",
                   .description = "cuda with Q and M in partitions of 32 x 32, not 32 x 4",
                   .needs = Needs::Gpu,
                   .follows = "Section III.B, size of data partitioning"},
                  [](const auto& setup) { return paper_steps(setup, {.partition_rows = 32}); });
  ladder.add_cuda(
      {.name = "cuda-merged",
       .description = "cuda with Q and B, M and B2, and kernel and convolution each in one launch",
       .needs = Needs::Gpu,
       .follows = "Section III.B, combining kernel programs"},
      [](const auto& setup) { return paper_steps(setup, {.merge_kernels = true}); });
  ladder.add_cuda(
      {.name = "cuda-realloc",
       .description = "cuda with the images, W and Q allocated in each run, and scratch in each step",
       .needs = Needs::Gpu,
       .follows = "Section III.B, reuse of global memory"},
      [](const auto& setup) { return paper_steps(setup, {.reuse_buffers = false}); });
  ladder.add_cuda(
      {.name = "hybrid",
       .description = "cuda with OpenMP for the CPU's steps, and the convolution split between both",
       .needs = Needs::GpuAndThreads,
       .follows = "P-HOTPANTS",
       .parameters = {split_parameter()}},
      [](const auto& setup) { return p_hotpants(setup); });
  ladder.add({.name = "cpu-tuned",
              .description = "vector code on all cores, with an fp32 convolution and Cholesky solves",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return Subtraction::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda(
      {.name = "cuda-tuned",
       .description = "search, fit, fp32 convolution and statistics on the GPU, with the download overlapped",
       .needs = Needs::GpuAndThreads,  // The threads read and write the files, as they do for `subtract`.
       .tuned = true},
      [](const auto& setup) { return Subtraction::gpu_steps(setup.input, setup.output); });
}

const Ladder<Subtraction> alard_ladder(add_alard_variants);

}  // namespace
}  // namespace reprise::subtraction
