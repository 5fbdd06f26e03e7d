// A block streams a tile of the six Gaussian levels and queues the samples that stand out along their row and
// in scale, which needs no halo. Its threads then take a queued sample each, so that the rare, slow work is
// done side by side. Reading the levels once bounds it.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/fast_steps.hpp"

namespace reprise::pcasift {
namespace {

constexpr int warps = 4;
constexpr int tile_width = 4 * cuda::warp_size;
constexpr int tile_height = 16;

// A bit for each of a thread's four pixels and three levels.
__device__ unsigned likely_extrema(const float4 (&levels)[gaussian_levels]) {
  float dog[difference_levels][4];
#pragma unroll
  for (int level = 0; level < difference_levels; ++level) {
    dog[level][0] = levels[level + 1].x - levels[level].x;
    dog[level][1] = levels[level + 1].y - levels[level].y;
    dog[level][2] = levels[level + 1].z - levels[level].z;
    dog[level][3] = levels[level + 1].w - levels[level].w;
  }
  unsigned bits = 0;
#pragma unroll
  for (int level = 1; level <= intervals; ++level) {
    const float from_left = __shfl_up_sync(cuda::all_lanes, dog[level][3], 1);
    const float from_right = __shfl_down_sync(cuda::all_lanes, dog[level][0], 1);
    // At the warp's ends, a sample stands in for its own neighbour.
    const float row[6]{threadIdx.x > 0 ? from_left : dog[level][0],
                       dog[level][0],
                       dog[level][1],
                       dog[level][2],
                       dog[level][3],
                       threadIdx.x < cuda::warp_size - 1 ? from_right : dog[level][3]};
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const float sign = copysignf(1, dog[level][k]);
      const float rival = fmaxf(fmaxf(fmaxf(sign * row[k], sign * row[k + 2]),
                                      fmaxf(sign * dog[level - 1][k], sign * dog[level + 1][k])),
                                least_candidate);
      if (fabsf(dog[level][k]) >= rival) bits |= 1U << (4 * (level - 1) + k);
    }
  }
  return bits;
}

// is_extremum with its loads in two batches, as each early exit there waits for memory.
__device__ bool confirm(const DifferenceOfLevels& dog, int level, int x, int y) {
  const float value = dog(level, x, y);
  const float sign = copysignf(1, value);
  float rival = fmaxf(sign * dog(level, x, y - 1), sign * dog(level, x, y + 1));
  if (rival > fabsf(value) || fabsf(value) <= least_candidate) return false;
#pragma unroll
  for (int k = 0; k < 27; ++k)
    rival = fmaxf(rival, sign * dog(level + k / 9 - 1, x + k % 3 - 1, y + k / 3 % 3 - 1));
  return rival <= fabsf(value);
}

__global__ void __launch_bounds__(warps* cuda::warp_size, 7)
    search_tiles(const Tile* __restrict__ tiles, const float* __restrict__ gaussians, ListView list) {
  __shared__ std::uint16_t queue[tile_height * intervals * tile_width];
  __shared__ int queued;
  const Tile tile = tiles[blockIdx.x];
  const DifferenceOfLevels dog{gaussians + tile.octave.start(0), tile.octave};
  const Octave& octave = dog.octave;
  const int thread = threadIdx.y * cuda::warp_size + threadIdx.x;
  if (thread == 0) queued = 0;
  __syncthreads();

  const int x = tile.left + 4 * threadIdx.x;
#pragma unroll 2
  for (int step = 0; step < tile_height; step += warps) {
    const int row = step + threadIdx.y;
    const int y = tile.top + row;
    const bool wanted = x < octave.width && y >= border && y < octave.height - border;
    float4 levels[gaussian_levels];
#pragma unroll
    for (int level = 0; level < gaussian_levels; ++level)
      levels[level] =
          wanted
              ? *reinterpret_cast<const float4*>(dog.levels + level * octave.plane + (y * octave.pitch + x))
              : float4{};
    unsigned bits = likely_extrema(levels);
    for (int slot = bits != 0 ? atomicAdd(&queued, __popc(bits)) : 0; bits != 0; bits &= bits - 1)
      queue[slot++] = (row * cuda::warp_size + threadIdx.x) * 16 + __ffs(bits) - 1;
  }
  __syncthreads();

  for (int k = thread; k < queued; k += warps * cuda::warp_size) {
    const int code = queue[k];
    Sample sample{octave.number, code % 16 / 4 + 1, tile.top + code / 16 / cuda::warp_size,
                  tile.left + code / 16 % cuda::warp_size * 4 + code % 4};
    if (is_inside_border(octave, sample.column, sample.row) &&
        confirm(dog, sample.level, sample.column, sample.row) && settle(dog, sample))
      add_site(list, octave, {tile.index, sample.level, sample.row, sample.column});
  }
}

}  // namespace

FastExtrema::FastExtrema(const Layout& layout, const cuda::Stream& stream)
    : tiles_(stream.constant_copy(tiles_of(layout, -1, tile_width, tile_height))) {}

void FastExtrema::queue(const float* gaussians, const ListView& list, cudaStream_t stream) const {
  cuda::launch(search_tiles, {static_cast<unsigned>(tiles_.size()), {cuda::warp_size, warps}}, stream,
               tiles_.data(), gaussians, list);
}

}  // namespace reprise::pcasift
