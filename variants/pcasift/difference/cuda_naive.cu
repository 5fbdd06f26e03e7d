// A thread for each pixel. Memory bounds a large image, and the launch a small one.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/difference/on_gpu.hpp"

namespace reprise::pcasift {
namespace {

template <bool Swapped>
__global__ void subtract_pixels(float* first, const float* second, int width, int height) {
  const int x = blockIdx.x * blockDim.x + (Swapped ? threadIdx.y : threadIdx.x);
  const int y = blockIdx.y * blockDim.y + (Swapped ? threadIdx.x : threadIdx.y);
  if (x < width && y < height) first[y * width + x] -= second[y * width + x];
}

template <int Across, int Down, bool Swapped>
void subtract(float* first, const float* second, int width, int height, cudaStream_t stream) {
  const dim3 grid(pieces(width, Across), pieces(height, Down));
  cuda::launch(subtract_pixels<Swapped>, {grid, {Across, Down}}, stream, first, second, width, height);
}

const RegisterVariant<ImageDifference, DifferenceOnGpu<subtract<16, 16, false>>> square{{
    .name = "cuda-naive",
    .description = "a thread for each pixel, in blocks of 16 by 16",
    .needs = Needs::Gpu,
    .follows = "Listing 1",
}};

const RegisterVariant<ImageDifference, DifferenceOnGpu<subtract<256, 1, false>>> line{{
    .name = "cuda-naive-1d",
    .description = "cuda-naive in blocks of 256 by 1",
    .needs = Needs::Gpu,
}};

const RegisterVariant<ImageDifference, DifferenceOnGpu<subtract<16, 16, true>>> swapped{{
    .name = "cuda-loop-swap",
    .description = "cuda-naive with neighbouring threads going down a column",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pcasift
