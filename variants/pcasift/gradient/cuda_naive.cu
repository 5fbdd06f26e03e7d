// A thread for each pixel; the cache serves its neighbours. Memory bounds a large image, and the launch a
// small one.
#include "harness/cuda/launch.cuh"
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

const RegisterVariant<ImageGradient, GradientOnGpu<differentiate<16, 16, false>>> square{{
    .name = "cuda-naive",
    .description = "a thread for each pixel, in blocks of 16 by 16",
    .needs = Needs::Gpu,
}};

const RegisterVariant<ImageGradient, GradientOnGpu<differentiate<256, 1, false>>> line{{
    .name = "cuda-naive-1d",
    .description = "cuda-naive in blocks of 256 by 1",
    .needs = Needs::Gpu,
}};

const RegisterVariant<ImageGradient, GradientOnGpu<differentiate<16, 16, true>>> swapped{{
    .name = "cuda-loop-swap",
    .description = "cuda-naive with neighbouring threads going down a column",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pcasift
