// A grid over several images of different sizes: blockIdx.x counts tiles through the octaves, and blockIdx.y
// the levels.
#pragma once

#include "harness/cuda/launch.cuh"
#include "variants/pcasift/published/paper_kernels.hpp"

namespace reprise::pcasift {

struct Tiling {
  Tiling(const Images& images, dim3 threads, int rows_per_thread = 1)
      : block(threads),
        first_level(images.first_level),
        levels(images.levels),
        tile_rows(threads.y * rows_per_thread) {
    for (std::size_t k = 0; k < images.octaves.size(); ++k) {
      octaves[k] = images.octaves[k];
      across[k] = pieces<int>(octaves[k].width, block.x);
      tiles += across[k] * pieces(octaves[k].height, tile_rows);
      ends[k] = tiles;
    }
  }

  [[nodiscard]] cuda::Shape shape(std::size_t shared_bytes = 0) const {
    return {dim3(tiles, levels), block, shared_bytes};
  }

  /// A thread's pixel, which may be outside its image.
  struct Pixel {
    const Octave& octave;
    int level;
    int x;
    int y;

    __device__ bool exists() const { return x < octave.width && y < octave.height; }
    __device__ std::int64_t place() const { return octave.at(x, y); }
  };

  __device__ Pixel pixel() const {
    int k = 0;
    while (blockIdx.x >= ends[k]) ++k;
    const unsigned tile = blockIdx.x - (k > 0 ? ends[k - 1] : 0);
    return {octaves[k], static_cast<int>(first_level + blockIdx.y),
            static_cast<int>(tile % across[k] * blockDim.x + threadIdx.x),
            static_cast<int>(tile / across[k] * tile_rows + threadIdx.y)};
  }

  dim3 block;
  int first_level;
  int levels;
  int tile_rows;
  unsigned tiles = 0;
  Octave octaves[most_octaves];
  unsigned across[most_octaves]{};
  unsigned ends[most_octaves]{};
};

}  // namespace reprise::pcasift
