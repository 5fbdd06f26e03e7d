// The variants of `pca-sift`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "harness/split.hpp"
#include "variants/pcasift/sift/factories.hpp"
#include "variants/pcasift/sift/plain_steps.hpp"

namespace reprise::pcasift {
namespace {

// For the variants that follow the paper.
std::vector<ParameterSpec> block_parameters(std::vector<ParameterSpec> others = {}) {
  others.push_back({.name = "block_width",
                    .description = "threads across a block that works on pixels",
                    .default_value = 16.0,
                    .numbers = Numbers::Whole,
                    .low = 1,
                    .high = 64});
  others.push_back({.name = "block_height",
                    .description = "threads down it",
                    .default_value = 16.0,
                    .numbers = Numbers::Whole,
                    .low = 1,
                    .high = 16});
  return others;
}

// For those that do not yet make one product for the whole image.
ParameterSpec product_parameter() {
  return {.name = "keypoints_per_product",
          .description = "keypoints that one call of cuBLAS projects; the paper has a call for each",
          .default_value = 1.0,
          .numbers = Numbers::Whole,
          .low = 1,
          .high = 4096};
}

void add_sift_variants(Ladder<PcaSift>& ladder) {
  ladder.add({.name = "serial",
              .description = "one image, octave and keypoint after another, by the definition",
              .needs = Needs::OneThread,
              .follows = "Table 1, CPU"},
             [](const auto& setup) {
               return std::make_unique<PlainSiftSteps>(setup.input, setup.output, /*parallel=*/false);
             });
  ladder.add({.name = "openmp",
              .description = "serial with each image's rows and keypoints shared between threads",
              .needs = Needs::Threads},
             [](const auto& setup) {
               return std::make_unique<PlainSiftSteps>(setup.input, setup.output, /*parallel=*/true);
             });
  ladder.add_cuda({.name = "cuda-naive",
                   .description = "the paper's design with global memory only",
                   .needs = Needs::Gpu,
                   .parameters = block_parameters({product_parameter()})},
                  [](const auto& setup) { return paper_steps(setup, Rung::GlobalMemory); });
  ladder.add_cuda({.name = "cuda",
                   .description = "blurs in shared memory, one pyramid image at a time, keypoints gathered "
                                  "on the CPU, and a call of "
                                  "cuBLAS for each",
                   .needs = Needs::Gpu,
                   .follows = "Section 3.2",
                   .parameters = block_parameters({product_parameter()})},
                  [](const auto& setup) { return paper_steps(setup, Rung::Paper); });
  ladder.add_cuda({.name = "cuda-batched",
                   .description = "cuda with one product of matrices for all of an image's keypoints",
                   .needs = Needs::Gpu,
                   .parameters = block_parameters()},
                  [](const auto& setup) { return paper_steps(setup, Rung::Batched); });
  ladder.add_cuda({.name = "cuda-four-pixels",
                   .description = "cuda-batched with four pixels a thread in the search for extrema",
                   .needs = Needs::Gpu,
                   .follows = "Section 4.1",
                   .parameters = block_parameters()},
                  [](const auto& setup) { return paper_steps(setup, Rung::FourPixels); });
  ladder.add_cuda(
      {.name = "cuda-together",
       .description = "cuda-four-pixels with independent pyramid images made and searched in one launch",
       .needs = Needs::Gpu,
       .follows = "Section 5",
       .parameters = block_parameters()},
      [](const auto& setup) { return paper_steps(setup, Rung::Together); });
  ladder.add_cuda({.name = "cuda-gpu-keypoints",
                   .description = "cuda-together with keypoints gathered on the GPU",
                   .needs = Needs::Gpu,
                   .follows = "Section 5",
                   .parameters = block_parameters()},
                  [](const auto& setup) { return paper_steps(setup, Rung::GpuKeypoints); });
  ladder.add_cuda({.name = "hybrid",
                   .description = "cuda on the first images while openmp takes the rest",
                   .needs = Needs::GpuAndThreads,
                   .parameters = block_parameters({split_parameter(), product_parameter()})},
                  [](const auto& setup) { return split_by_images(setup); });
  ladder.add(
      {.name = "cpu-tuned",
       .description = "vectors, no stored differences or gradients, and the projection folded onto the patch",
       .needs = Needs::Threads,
       .tuned = true},
      [](const auto& setup) { return PcaSift::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda(
      {.name = "cuda-tuned",
       .description =
           "one graph for the batch: fused blurs, textures for the patches, and a 16-bit folded projection",
       .needs = Needs::Gpu,
       .parameters = {{.name = "group",
                       .description = "millions of pixels that one launch takes, unless an image has more",
                       .default_value = GpuOptions{}.group_megapixels,
                       .numbers = Numbers::Real,
                       .low = 0,
                       .high = 1000},
                      {.name = "streams",
                       .description = "on which groups take turns",
                       .default_value = static_cast<double>(GpuOptions{}.streams),
                       .numbers = Numbers::Whole,
                       .low = 1,
                       .high = 8}},
       .tuned = true},
      [](const auto& setup) {
        return PcaSift::gpu_steps(setup.input, setup.output,
                                  {.group_megapixels = setup.parameters.real("group"),
                                   .streams = setup.parameters.integer("streams")});
      });
}

const Ladder<PcaSift> sift_ladder(add_sift_variants);

}  // namespace
}  // namespace reprise::pcasift
