// Blocks overlap by two pixels, and their rims only load. As in the listing, the tile is indexed by column
// first, so a warp's threads collide in the banks of shared memory, which is then the bound.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gradient/factories.hpp"
#include "variants/pcasift/gradient/on_gpu.hpp"

namespace reprise::pcasift {
namespace {

constexpr int tile_side = 16;
constexpr int step = tile_side - 2;

__global__ void differentiate_staged(float* dx, float* dy, const float* image, int width, int height) {
  __shared__ float tile[tile_side][tile_side];
  const int i = threadIdx.x;
  const int j = threadIdx.y;
  const int x = blockIdx.x * step + i;
  const int y = blockIdx.y * step + j;
  const bool exists = x < width && y < height;
  if (exists) tile[i][j] = image[y * width + x];
  __syncthreads();
  if (!exists) return;
  const int at = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    dx[at] = dy[at] = 0;
  } else if (i > 0 && j > 0 && i < tile_side - 1 && j < tile_side - 1) {
    dx[at] = tile[i + 1][j] - tile[i - 1][j];
    dy[at] = tile[i][j + 1] - tile[i][j - 1];
  }
}

void differentiate(float* dx, float* dy, const float* image, int width, int height, cudaStream_t stream) {
  const dim3 grid(pieces(width, step), pieces(height, step));
  cuda::launch(differentiate_staged, {grid, {tile_side, tile_side}}, stream, dx, dy, image, width, height);
}

}  // namespace

std::unique_ptr<Variant<ImageGradient>> differentiate_in_shared_memory(const Setup<ImageGradient>& setup) {
  return std::make_unique<GradientOnGpu<differentiate>>(setup);
}

}  // namespace reprise::pcasift
