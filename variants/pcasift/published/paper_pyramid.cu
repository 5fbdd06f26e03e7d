// Step 2 of the paper: a thread for each pixel, and a launch for each pass. At its image sizes, the launches
// bound it.
#include "variants/pcasift/published/paper_tiles.cuh"

namespace reprise::pcasift {
namespace {

__global__ void double_image(const __grid_constant__ Tiling tiling, const float* pixels, Frame frame,
                             float* gaussians) {
  const auto pixel = tiling.pixel();
  if (pixel.exists())
    gaussians[pixel.place()] = doubled_pixel(pixels, frame.width, frame.height, pixel.x, pixel.y);
}

// Rows go from a level to the scratch image, and columns from there to the next level.
template <bool Down, bool Shared>
__global__ void blur_pass(const __grid_constant__ Tiling tiling, const __grid_constant__ Blur blur,
                          float* gaussians, float* scratch) {
  const auto pixel = tiling.pixel();
  const Octave& octave = pixel.octave;
  const float* const from =
      Down ? scratch + octave.offset : gaussians + octave.start(max(pixel.level - 1, 0));
  float* const to = Down ? gaussians + octave.start(pixel.level) : scratch + octave.offset;
  const auto fetch = [&](int step) {
    return from[octave.at(std::clamp(pixel.x + (Down ? 0 : step), 0, octave.width - 1),
                          std::clamp(pixel.y + (Down ? step : 0), 0, octave.height - 1))];
  };
  const int along = Down ? threadIdx.y : threadIdx.x;
  const int length = Down ? blockDim.y : blockDim.x;
  const int stride = Down ? blockDim.x : 1;
  float* const own = cuda::shared_memory<float>() +
                     threadIdx.y * (blockDim.x + (Down ? 0 : 2 * blur.radius)) + threadIdx.x +
                     blur.radius * stride;
  if constexpr (Shared) {
    for (int step = -blur.radius; along + step < length + blur.radius; step += length)
      own[step * stride] = fetch(step);
    __syncthreads();
  }
  if (!pixel.exists()) return;
  const auto at = [&](int step) { return Shared ? own[step * stride] : fetch(step); };
  float sum = blur.weights[0] * at(0);
  for (int k = 1; k <= blur.radius; ++k) sum += blur.weights[k] * (at(-k) + at(k));
  to[pixel.place()] = sum;
}

__global__ void halve_image(const __grid_constant__ Tiling tiling, Octave from, float* gaussians) {
  const auto pixel = tiling.pixel();
  if (pixel.exists())
    gaussians[pixel.octave.start(0) + pixel.place()] =
        gaussians[from.start(intervals) + from.at(2 * pixel.x, 2 * pixel.y)];
}

__global__ void subtract_levels(const __grid_constant__ Tiling tiling, const float* gaussians,
                                float* differences) {
  const auto pixel = tiling.pixel();
  if (!pixel.exists()) return;
  const DifferenceOfLevels dog{gaussians + pixel.octave.start(0), pixel.octave};
  differences[pixel.octave.start(pixel.level, difference_levels) + pixel.place()] =
      dog(pixel.level, pixel.x, pixel.y);
}

__global__ void differentiate_level(const __grid_constant__ Tiling tiling, const float* gaussians,
                                    float* rightward, float* downward) {
  const auto pixel = tiling.pixel();
  const Octave& octave = pixel.octave;
  if (pixel.x < 1 || pixel.y < 1 || pixel.x >= octave.width - 1 || pixel.y >= octave.height - 1) return;
  const float* const centre = gaussians + octave.start(pixel.level) + pixel.place();
  const std::int64_t place = octave.start(pixel.level - 1, intervals) + pixel.place();
  rightward[place] = centre[1] - centre[-1];
  downward[place] = centre[octave.pitch] - centre[-octave.pitch];
}

}  // namespace

void PaperGpu::double_input(const float* pixels, const Frame& frame, const Octave& first) const {
  const Tiling tiling({{&first, 1}}, block);
  cuda::launch(double_image, tiling.shape(), stream, tiling, pixels, frame, gaussians);
}

void PaperGpu::blur(const Images& images, bool in_shared_memory) const {
  static const std::array blurs{blur_for(0), blur_for(1), blur_for(2), blur_for(3), blur_for(4), blur_for(5)};
  const Blur& taps = blurs[images.first_level];
  const Tiling tiling(images, block);
  const auto shape = [&](unsigned lines) {
    return tiling.shape(in_shared_memory ? (block.x * block.y + 2 * taps.radius * lines) * sizeof(float) : 0);
  };
  cuda::launch(in_shared_memory ? blur_pass<false, true> : blur_pass<false, false>, shape(block.y), stream,
               tiling, taps, gaussians, scratch);
  cuda::launch(in_shared_memory ? blur_pass<true, true> : blur_pass<true, false>, shape(block.x), stream,
               tiling, taps, gaussians, scratch);
}

void PaperGpu::halve(const Octave& from, const Octave& to) const {
  const Tiling tiling({{&to, 1}}, block);
  cuda::launch(halve_image, tiling.shape(), stream, tiling, from, gaussians);
}

void PaperGpu::subtract(const Images& images) const {
  const Tiling tiling(images, block);
  cuda::launch(subtract_levels, tiling.shape(), stream, tiling, gaussians, differences);
}

void PaperGpu::differentiate(const Images& images) const {
  const Tiling tiling(images, block);
  cuda::launch(differentiate_level, tiling.shape(), stream, tiling, gaussians, rightward, downward);
}

}  // namespace reprise::pcasift
