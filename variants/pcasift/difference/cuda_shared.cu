// Listing 1 with both pixels staged in shared memory. Nothing is read twice, so this shows what staging
// costs. It is bound by memory, as Listing 1 is.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/difference/factories.hpp"
#include "variants/pcasift/difference/on_gpu.hpp"

namespace reprise::pcasift {
namespace {

constexpr int side = 16;

__global__ void subtract_staged(float* first, const float* second, int width, int height) {
  __shared__ float2 tile[side][side];
  const int x = blockIdx.x * side + threadIdx.x;
  const int y = blockIdx.y * side + threadIdx.y;
  float2& own = tile[threadIdx.y][threadIdx.x];
  if (x < width && y < height) own = {first[y * width + x], second[y * width + x]};
  __syncthreads();
  if (x < width && y < height) first[y * width + x] = own.x - own.y;
}

void subtract(float* first, const float* second, int width, int height, cudaStream_t stream) {
  const dim3 grid(pieces(width, side), pieces(height, side));
  cuda::launch(subtract_staged, {grid, {side, side}}, stream, first, second, width, height);
}

}  // namespace

std::unique_ptr<Variant<ImageDifference>> subtract_in_shared_memory(const Setup<ImageDifference>& setup) {
  return std::make_unique<DifferenceOnGpu<subtract>>(setup);
}

}  // namespace reprise::pcasift
