// One launch makes one level of every image. A thread blurs its column of a tile in registers, straight from
// global memory, and shared memory carries the result to the blur along the rows. The first level doubles the
// input as it loads, and the third also writes the next octave's start. Memory bounds the large octaves, and
// the chain of launches the small ones.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/fast_steps.hpp"

namespace reprise::pcasift {
namespace {

constexpr int threads = 128;
constexpr int tall_rows = 32;
constexpr int short_rows = 8;  // Short tiles are used when tall ones would be too few to fill the GPU.

constexpr int halo_of(int level) { return round_up(blur_radius(level), 4); }
constexpr int span_of(int level) { return threads - 2 * halo_of(level); }

// `Count` rows from `top`, which is odd: input rows first blend along themselves, and then each pair gives
// two.
template <int Count>
__device__ void load_doubled(const float* pixels, const Octave& octave, int u, int top,
                             float (&values)[Count]) {
  const int width = octave.width / 2;
  const float* const near = pixels + u / 2;
  const float* const far = pixels + second_source(u, width);
  const auto along = [&](int k) {
    const int row = std::clamp((top - 1) / 2 + k, 0, octave.height / 2 - 1) * width;
    return 0.75F * near[row] + 0.25F * far[row];
  };
  float upper = along(0);
#pragma unroll
  for (int k = 0; k < Count / 2; ++k) {
    const float lower = along(k + 1);
    values[2 * k] = 0.75F * upper + 0.25F * lower;
    values[2 * k + 1] = 0.75F * lower + 0.25F * upper;
    upper = lower;
  }
}

template <int Radius>
__device__ float add_taps(const Blur& blur, const float* centre) {
  float sum = blur.weights[0] * centre[0];
#pragma unroll
  for (int k = 1; k <= Radius; ++k) sum += blur.weights[k] * (centre[-k] + centre[k]);
  return sum;
}

template <int Level, int Rows>
__global__ void __launch_bounds__(threads)
    blur_tiles(const Tile* __restrict__ tiles, Blur blur, const float* __restrict__ pixels,
               const Octave* __restrict__ octaves, float* gaussians) {
  constexpr int radius = blur_radius(Level);
  constexpr int halo = halo_of(Level);
  constexpr int quads = span_of(Level) / 4;
  // With this pitch, threads that run over into the next row go on through the banks.
  __shared__ __align__(16) float lines[Rows][4 * quads + 32];
  const Tile tile = tiles[blockIdx.x];
  const Octave& octave = tile.octave;

  if (const int column = tile.left - halo + static_cast<int>(threadIdx.x); column < octave.width + halo + 3) {
    const int x = std::clamp(column, 0, octave.width - 1);
    float values[Rows + 2 * radius];
    if constexpr (Level == 0) {
      static_assert(radius % 2 == 1);
      load_doubled(pixels + tile.input, octave, x, tile.top - radius, values);
    } else {
      const float* const from = gaussians + octave.start(Level - 1) + x;
      if (tile.top >= radius && tile.top + Rows + radius <= octave.height) {
        const float* const first = from + (tile.top - radius) * octave.pitch;
#pragma unroll
        for (int k = 0; k < Rows + 2 * radius; ++k) values[k] = first[k * octave.pitch];
      } else {
#pragma unroll
        for (int k = 0; k < Rows + 2 * radius; ++k)
          values[k] = from[min(max(tile.top - radius + k, 0), octave.height - 1) * octave.pitch];
      }
    }
#pragma unroll
    for (int y = 0; y < Rows; ++y) lines[y][threadIdx.x] = add_taps<radius>(blur, values + y + radius);
  }
  __syncthreads();

  float* const to = gaussians + octave.start(Level);
#pragma unroll
  for (int first = 0; first < Rows * quads; first += threads) {
    const int row = (first + threadIdx.x) / quads;
    const int quad = (first + threadIdx.x) % quads;
    const int x = tile.left + 4 * quad;
    const int y = tile.top + row;
    if (row >= Rows || x >= octave.width || y >= octave.height) continue;
    __align__(16) float line[4 + 2 * halo];
#pragma unroll
    for (int k = 0; k <= halo / 2; ++k)
      reinterpret_cast<float4*>(line)[k] = reinterpret_cast<const float4*>(lines[row])[quad + k];
    const float4 sums{add_taps<radius>(blur, line + halo), add_taps<radius>(blur, line + halo + 1),
                      add_taps<radius>(blur, line + halo + 2), add_taps<radius>(blur, line + halo + 3)};
    *reinterpret_cast<float4*>(to + (y * octave.pitch + x)) = sums;
    if (Level == intervals && tile.continues && y % 2 == 0 && y + 1 < octave.height && x + 1 < octave.width) {
      const Octave& next = octaves[tile.index + 1];
      auto* const halved = reinterpret_cast<float2*>(gaussians + next.start(0) + next.at(x / 2, y / 2));
      halved[0] = {sums.x, sums.z};
      if (x % 8 == 0 && x / 2 + 2 >= next.width) halved[1] = {};  // Rows are read four pixels at a time.
    }
  }
}

template <int Rows>
auto kernel_for(int level) {
  return std::array{blur_tiles<0, Rows>, blur_tiles<1, Rows>, blur_tiles<2, Rows>,
                    blur_tiles<3, Rows>, blur_tiles<4, Rows>, blur_tiles<5, Rows>}[level];
}

}  // namespace

FastPyramid::FastPyramid(const Layout& layout, const cuda::Stream& stream) {
  const std::size_t enough_tiles = 4 * cuda::multiprocessor_count();
  std::vector<Tile> all;
  const auto add_pass = [&](int number, int level) {
    std::vector<Tile> tiles = tiles_of(layout, number, span_of(level), tall_rows);
    if (tiles.empty()) return;
    const bool tall = tiles.size() >= enough_tiles;
    if (!tall) tiles = tiles_of(layout, number, span_of(level), short_rows);
    // Each pass starts where the one before ended, with what the cache still holds.
    if (passes_.size() % 2 == 1) std::ranges::reverse(tiles);
    passes_.push_back({level, tall, all.size(), static_cast<unsigned>(tiles.size())});
    all.insert(all.end(), tiles.begin(), tiles.end());
  };
  for (int number = 0; number < most_octaves; ++number) {
    for (int level = number == 0 ? 0 : 1; level <= intervals; ++level) add_pass(number, level);
  }
  // No octave waits for the last two levels of another.
  for (int level = intervals + 1; level < gaussian_levels; ++level) add_pass(-1, level);
  tiles_ = stream.constant_copy(all);
}

void FastPyramid::queue(const float* pixels, const Octave* octaves, float* gaussians,
                        cudaStream_t stream) const {
  for (const Pass& pass : passes_) {
    cuda::launch(pass.tall ? kernel_for<tall_rows>(pass.level) : kernel_for<short_rows>(pass.level),
                 {pass.tiles, threads}, stream, tiles_.data() + pass.first_tile, blur_for(pass.level), pixels,
                 octaves, gaussians);
  }
}

}  // namespace reprise::pcasift
