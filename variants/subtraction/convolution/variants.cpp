// The variants of `convolution`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "harness/split.hpp"
#include "variants/subtraction/convolution/factories.hpp"
#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

ParameterSpec pitch_parameter() {
  return {
      .name = "pitch",
      .description = "floats from one row of the shared tile to the next; auto is twice the kernel's width",
      .default_value = "auto",
      .numbers = Numbers::Whole,
      .low = 5,
      .high = 256,
      .words = {"auto"}};
}

void add_convolution_variants(Ladder<Convolution>& ladder) {
  ladder.add({.name = "serial",
              .description = "plain loops on one core",
              .needs = Needs::OneThread,
              .follows = "Algorithm 1, lines 21 to 23"},
             [](const auto& setup) { return std::make_unique<PlainConvolution</*Parallel=*/false>>(setup); });
  ladder.add({.name = "openmp",
              .description = "the same loops, with cells shared among threads",
              .needs = Needs::Threads,
              .follows = "OpenMP-HOTPANTS"},
             [](const auto& setup) { return std::make_unique<PlainConvolution</*Parallel=*/true>>(setup); });
  ladder.add_cuda({.name = "cuda-shared",
                   .description = "a thread for each pixel, with the cell in shared memory and 1-D blocks",
                   .needs = Needs::Gpu,
                   .follows = "Algorithm 2",
                   .parameters = {pitch_parameter()}},
                  [](const auto& setup) { return paper_convolution(setup, Change::None); });
  ladder.add_cuda({.name = "cuda-global-reads",
                   .description = "cuda-shared with the pixels and the kernel read from global memory",
                   .needs = Needs::Gpu,
                   .follows = "Between Algorithms 2 and 3"},
                  [](const auto& setup) { return paper_convolution(setup, Change::GlobalReads); });
  ladder.add_cuda({.name = "cuda-global",
                   .description = "cuda-global-reads with the sums in global memory too",
                   .needs = Needs::Gpu,
                   .follows = "Algorithm 3"},
                  [](const auto& setup) { return paper_convolution(setup, Change::GlobalMemory); });
  ladder.add_cuda({.name = "cuda-shared-2d",
                   .description = "cuda-shared with blocks of 21 x 21",
                   .needs = Needs::Gpu,
                   .follows = "Section III.B, number of dimensions",
                   .parameters = {pitch_parameter()}},
                  [](const auto& setup) { return paper_convolution(setup, Change::TwoDimensions); });
  ladder.add_cuda({.name = "cuda-loop-swap",
                   .description = "cuda-shared with its two loops exchanged",
                   .needs = Needs::Gpu,
                   .follows = "Algorithm 4",
                   .parameters = {pitch_parameter()}},
                  [](const auto& setup) { return paper_convolution(setup, Change::LoopsSwapped); });
  ladder.add_cuda({.name = "cuda-thread-swap",
                   .description = "cuda-shared with neighbouring threads down a column",
                   .needs = Needs::Gpu,
                   .follows = "Algorithm 5",
                   .parameters = {pitch_parameter()}},
                  [](const auto& setup) { return paper_convolution(setup, Change::ThreadsSwapped); });
  ladder.add_cuda({.name = "hybrid",
                   .description = "cuda-shared on the upper rows while openmp takes the lower",
                   .needs = Needs::GpuAndThreads,
                   .follows = "Section III.C",
                   .parameters = {split_parameter()}},
                  [](const auto& setup) { return split_by_rows(setup); });
  ladder.add({.name = "cpu-tuned",
              .description = "vector code on all cores, with rows of sums held in registers",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return tuned_on_cpu(setup); });
  ladder.add_cuda(
      {.name = "cuda-tuned",
       .description = "sums in registers or on the matrix units, with upload and download overlapped",
       .needs = Needs::Gpu,
       .parameters = {{.name = "bands",
                       .description = "pieces that the image goes through in",
                       .default_value = "auto",
                       .numbers = Numbers::Whole,
                       .low = 1,
                       .high = 64,
                       .words = {"auto"}},
                      {.name = "multipliers",
                       .description = "plain keeps off the matrix units",
                       .default_value = "auto",
                       .numbers = Numbers::None,
                       .words = {"auto", "plain"}}},
       .tuned = true},
      [](const auto& setup) { return tuned_on_gpu(setup); });
}

const Ladder<Convolution> convolution_ladder(add_convolution_variants);

}  // namespace
}  // namespace reprise::subtraction
