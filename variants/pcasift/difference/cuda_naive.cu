// A thread for each pixel. Memory bounds a large image, and the launch a small one.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/difference/factories.hpp"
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

}  // namespace

std::unique_ptr<Variant<ImageDifference>> subtract_in_square_blocks(const Setup<ImageDifference>& setup) {
  return std::make_unique<DifferenceOnGpu<subtract<16, 16, false>>>(setup);
}

std::unique_ptr<Variant<ImageDifference>> subtract_in_line_blocks(const Setup<ImageDifference>& setup) {
  return std::make_unique<DifferenceOnGpu<subtract<256, 1, false>>>(setup);
}

std::unique_ptr<Variant<ImageDifference>> subtract_down_columns(const Setup<ImageDifference>& setup) {
  return std::make_unique<DifferenceOnGpu<subtract<16, 16, true>>>(setup);
}

}  // namespace reprise::pcasift
