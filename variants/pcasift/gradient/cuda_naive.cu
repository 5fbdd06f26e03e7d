// A thread for each pixel; the cache serves its neighbours. Memory bounds a large image, and the launch a
// small one.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gradient/factories.hpp"
#include "variants/pcasift/gradient/on_gpu.hpp"

namespace reprise::pcasift {
namespace {

template <bool Swapped>
__global__ void differentiate_pixels(float* dx, float* dy, const float* image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + (Swapped ? threadIdx.y : threadIdx.x);
  const int y = blockIdx.y * blockDim.y + (Swapped ? threadIdx.x : threadIdx.y);
  if (x >= width || y >= height) return;
  const int at = y * width + x;
  const bool inside = x > 0 && y > 0 && x < width - 1 && y < height - 1;
  const float across = inside ? image[at + 1] - image[at - 1] : 0;
  const float down = inside ? image[at + width] - image[at - width] : 0;
  dx[at] = across;
  dy[at] = down;
}

template <int Across, int Down, bool Swapped>
void differentiate(float* dx, float* dy, const float* image, int width, int height, cudaStream_t stream) {
  const dim3 grid(pieces(width, Across), pieces(height, Down));
  cuda::launch(differentiate_pixels<Swapped>, {grid, {Across, Down}}, stream, dx, dy, image, width, height);
}

}  // namespace

std::unique_ptr<Variant<ImageGradient>> differentiate_in_square_blocks(const Setup<ImageGradient>& setup) {
  return std::make_unique<GradientOnGpu<differentiate<16, 16, false>>>(setup);
}

std::unique_ptr<Variant<ImageGradient>> differentiate_in_line_blocks(const Setup<ImageGradient>& setup) {
  return std::make_unique<GradientOnGpu<differentiate<256, 1, false>>>(setup);
}

std::unique_ptr<Variant<ImageGradient>> differentiate_down_columns(const Setup<ImageGradient>& setup) {
  return std::make_unique<GradientOnGpu<differentiate<16, 16, true>>>(setup);
}

}  // namespace reprise::pcasift
