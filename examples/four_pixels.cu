// A CUDA variant of a workload that reprise has: each thread loads four pixels at once. Memory bounds it.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/difference/on_gpu.hpp"

namespace reprise::pcasift {
namespace {

__global__ void subtract_fours(float* first, const float* second, std::size_t pixels) {
  const std::size_t start = 4 * cuda::thread_index();
  if (start + 4 > pixels) {
    for (std::size_t k = start; k < pixels; ++k) first[k] -= second[k];
    return;
  }
  const float4 a = *reinterpret_cast<float4*>(first + start);
  const float4 b = *reinterpret_cast<const float4*>(second + start);
  *reinterpret_cast<float4*>(first + start) = {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
}

void subtract(float* first, const float* second, int width, int height, cudaStream_t stream) {
  const std::size_t pixels = static_cast<std::size_t>(width) * height;
  cuda::launch(subtract_fours, cuda::cover(pieces<std::size_t>(pixels, 4)), stream, first, second, pixels);
}

const RegisterVariant<ImageDifference, DifferenceOnGpu<subtract>> registration{{
    .name = "cuda-four-pixels",
    .description = "four pixels for each thread",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pcasift
