// Step 3 of the paper: a thread tests its pixels, and refines those that are extrema. Few are, so most of a
// warp waits while one thread follows a chain of loads.
#include "variants/pcasift/published/paper_tiles.cuh"

namespace reprise::pcasift {
namespace {

struct Mark {
  std::uint8_t* marks;
  __device__ void operator()(const Octave& octave, const Sample& sample) const {
    marks[octave.start(sample.level - 1, intervals) + octave.at(sample.column, sample.row)] = 1;
  }
};

struct List {
  ListView list;
  __device__ void operator()(const Octave& octave, const Sample& sample) const {
    add_site(list, octave, {octave.number, sample.level, sample.row, sample.column});
  }
};

template <class Keep>
__global__ void __launch_bounds__(1024)
    settle_extrema(const __grid_constant__ Tiling tiling, const float* differences, Keep keep) {
  const auto pixel = tiling.pixel();
  const StoredLevels dog{differences + pixel.octave.start(0, difference_levels), pixel.octave};
  for (int y = pixel.y; y < pixel.y + tiling.tile_rows; y += blockDim.y) {
    if (!is_inside_border(dog.octave, pixel.x, y) || !is_extremum(dog, pixel.level, pixel.x, y)) continue;
    if (Sample sample{dog.octave.number, pixel.level, y, pixel.x}; settle(dog, sample))
      keep(dog.octave, sample);
  }
}

}  // namespace

void PaperGpu::mark_extrema(const Images& images, int pixels_per_thread, std::uint8_t* marks) const {
  const Tiling tiling(images, block, pixels_per_thread);
  cuda::launch(settle_extrema<Mark>, tiling.shape(), stream, tiling, differences, Mark{marks});
}

void PaperGpu::list_extrema(const Images& images, int pixels_per_thread, const ListView& list) const {
  const Tiling tiling(images, block, pixels_per_thread);
  cuda::launch(settle_extrema<List>, tiling.shape(), stream, tiling, differences, List{list});
}

}  // namespace reprise::pcasift
