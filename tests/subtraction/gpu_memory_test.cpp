#include "harness/cuda/memory.hpp"
#include "tests/subtraction/helpers.hpp"

namespace reprise::test {
namespace {

using GpuMemory = InFolder;

TEST_F(GpuMemory, TooLittleIsSaidAndLeavesNoOutput) {
  SKIP_WITHOUT_GPU();
  write_star_field({3000, 3000, 1}, StarFieldFiles(file("")));
  gpu::select(0);
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  const std::size_t context = total - free;
  // First there is room for another context but not for the images; then there is none for a context.
  for (const std::size_t spare : {context + (std::size_t{100} << 20U), std::size_t{16} << 20U}) {
    const cuda::Buffer<char> taken(free - spare, cuda::Contents::Constant);
    expect_refusal(reprise("subtract science.fits template.fits --out d.fits --variant cuda-tuned"),
                   "too little GPU memory");
    EXPECT_THAT(files(), ::testing::ElementsAre("science.fits", "template.fits", "truth.json"));
  }
}

}  // namespace
}  // namespace reprise::test
