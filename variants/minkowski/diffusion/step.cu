// One step of the simulation, bound by memory. A thread makes a short pillar along z. It loads the whole
// pillar first, which keeps enough bytes in flight; its neighbours in x and y then come from the cache. A
// warp lies along x, so one ballot gives a word of the bitmap.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/diffusion/step.hpp"

namespace reprise::minkowski {
namespace {

// A wider block idles more of its warps where a row is not a whole number of blocks.
constexpr int block_x = 64;
constexpr int block_y = 4;
constexpr int pillar = 8;

// The warps' sums meet in shared memory, so that each block makes four global additions.
__device__ void add_block_moments(const Moments& own, Moments* total) {
  __shared__ double warp_sums[cuda::warp_size][Moments::count];
  for (int k = 0; k < Moments::count; ++k) {
    const double sum = cuda::warp_sum(own.sums[k]);
    if (threadIdx.x % cuda::warp_size == 0) warp_sums[threadIdx.x / cuda::warp_size][k] = sum;
  }
  __syncthreads();
  if (threadIdx.x >= Moments::count) return;
  double sum = 0;
  for (unsigned warp = 0; warp < blockDim.x / cuda::warp_size; ++warp) sum += warp_sums[warp][threadIdx.x];
  atomicAdd(&total->sums[threadIdx.x], sum);
}

// Four blocks on a multiprocessor are faster, where their registers suffice.
template <class Model, bool WithBits, bool WithMoments>
__global__ void __launch_bounds__((block_x * block_y), Model::species == 1 && !WithMoments ? 4 : 1)
    step_pillars(Step step) {
  const Extent extent = step.extent;
  const int own_x = blockIdx.x * block_x + threadIdx.x % block_x;
  const int own_y = blockIdx.y * block_y + threadIdx.x / block_x;
  const bool inside = own_x < extent.x && own_y < extent.y;
  const int x = min(own_x, extent.x - 1);  // Threads beyond the lattice still join the ballots.
  const int y = min(own_y, extent.y - 1);
  const int bottom = (step.downwards ? gridDim.z - 1 - blockIdx.z : blockIdx.z) * pillar;
  const Beside along_x = Beside::at(x, extent.x, 1);
  const Beside along_y = Beside::at(y, extent.y, extent.x);
  const int plane = extent.x * extent.y;
  const std::int64_t first = extent.index(x, y, bottom);
  const int top = extent.z - 1 - bottom;

  typename Model::State own[pillar + 2];
  typename Model::State around[pillar];
#pragma unroll
  for (int s = 0; s < Model::species; ++s) {
    const double* from = step.from + s * extent.voxels() + first;
#pragma unroll
    for (int k = -1; k <= pillar; ++k) own[k + 1][s] = __ldg(from + min(max(k, -bottom), top) * plane);
#pragma unroll
    for (int k = 0; k < pillar; ++k) {
      const double* voxel = from + min(k, top) * plane;
      around[k][s] = __ldg(voxel + along_x.before) + __ldg(voxel + along_x.after) +
                     __ldg(voxel + along_y.before) + __ldg(voxel + along_y.after) + own[k][s] + own[k + 2][s];
    }
  }

  const int lane = threadIdx.x % cuda::warp_size;
  std::uint32_t word = 0;
  Moments moments;
#pragma unroll
  for (int k = 0; k < pillar; ++k) {
    const auto next = Model::next(own[k + 1], around[k]);
    if (inside && k <= top) {
#pragma unroll
      for (int s = 0; s < Model::species; ++s) step.to[s * extent.voxels() + first + k * plane] = next[s];
      if constexpr (WithMoments) moments.add(next[0]);
    }
    if constexpr (WithBits) {
      const std::uint32_t ballot = __ballot_sync(cuda::all_lanes, next[0] > step.gathering.level);
      if (lane == k) word = ballot;
    }
  }
  if (WithBits && lane < pillar && lane <= top && own_x - lane < extent.x && own_y < extent.y) {
    const std::int64_t row = (bottom + lane) * extent.y + y;
    step.gathering.words[row * pieces(extent.x, word_bits) + own_x / word_bits] = word;
  }
  if constexpr (WithMoments) add_block_moments(moments, step.gathering.moments);
}

template <class Model>
auto kernel_for(const Gathering& gathering) {
  if (gathering.words == nullptr) return step_pillars<Model, false, false>;
  return gathering.moments == nullptr ? step_pillars<Model, true, false> : step_pillars<Model, true, true>;
}

constexpr int values_per_thread = 16;

__global__ void sum_powers(const double* __restrict__ values, std::int64_t count, Moments* total) {
  const std::int64_t first = std::int64_t{blockIdx.x} * blockDim.x * values_per_thread + threadIdx.x;
  Moments moments;
#pragma unroll
  for (int k = 0; k < values_per_thread; ++k)
    moments.add(first + k * blockDim.x < count ? values[first + k * blockDim.x] : 0);
  add_block_moments(moments, total);
}

}  // namespace

void queue_step(const Step& step, cudaStream_t stream) {
  const dim3 grid(pieces(step.extent.x, block_x), pieces(step.extent.y, block_y),
                  pieces(step.extent.z, pillar));
  cuda::launch(step.reaction == Reaction::Diffusion ? kernel_for<Diffusing>(step.gathering)
                                                    : kernel_for<GrayScott>(step.gathering),
               {grid, block_x * block_y}, stream, step);
}

void queue_moments(const double* values, std::int64_t count, Moments* moments, cudaStream_t stream) {
  cuda::launch(sum_powers, cuda::cover(pieces<std::int64_t>(count, values_per_thread)), stream, values, count,
               moments);
}

}  // namespace reprise::minkowski
