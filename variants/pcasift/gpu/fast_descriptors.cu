// A block has the texture unit sample a keypoint's window into shared memory, shrinks it, and writes the
// patch in 16-bit floats. Matrix instructions then apply the folded projection, so no gradient is ever
// stored. The texture unit bounds it.
#include <cuda_fp16.h>

#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/fast_steps.hpp"

namespace reprise::pcasift {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / cuda::warp_size;
constexpr int keypoints_at_once = 1 << 16;
constexpr int step_terms = 32;
constexpr int patch_pitch = round_up(patch_pixels, step_terms);
constexpr int padded_length = round_up(descriptor_length, 8);
constexpr int keypoints_per_block = 32;
constexpr int window_pitch = 80;  // A warp's two rows fall in different banks.
// Patches are stored less their centre and times this, which keeps faint ones clear of subnormal numbers.
constexpr float patch_scale = 1024;

// Four lanes take a square of samples, as the texture unit serves such a square at once.
__device__ void sample_window(const Window& window, const Octave& octave, cudaTextureObject_t texture,
                              float* samples) {
  constexpr int in_flight = 3;
  constexpr int squares_at_once = threads / 4;
  const int half = window.side / 2;
  const int across = half + 1;
  const float rows_per_square = 1.0F / across;
  for (int first = threadIdx.x / 4; first < across * across; first += in_flight * squares_at_once) {
    float values[in_flight];
    int places[in_flight];
#pragma unroll
    for (int n = 0; n < in_flight; ++n) {
      const int square = first + n * squares_at_once;
      const int down = static_cast<int>((square + 0.5F) * rows_per_square);
      const int i = 2 * (square - down * across) + threadIdx.x % 2;
      const int j = 2 * down + threadIdx.x / 2 % 2;
      const float x = window.x(i - half, j - half);
      const float y = window.y(i - half, j - half);
      places[n] = down < across ? j * window_pitch + i : -1;
      values[n] =
          down < across && Window::is_near(octave, x, y) ? tex2D<float>(texture, x + 0.5F, y + 0.5F) : 0;
    }
#pragma unroll
    for (int n = 0; n < in_flight; ++n) {
      if (places[n] >= 0) samples[places[n]] = values[n];
    }
  }
}

__global__ void __launch_bounds__(threads, 5)
    cut_patches(ListView list, int first, const cudaTextureObject_t* __restrict__ textures, __half* patches,
                float* factors, Feature* features) {
  // A thread keeps to one column of the patch.
  constexpr int rows_at_once = threads / patch_side;
  constexpr int stride = rows_at_once * patch_side;
  constexpr int rounds = pieces(patch_side, rows_at_once);
  __shared__ float samples[(largest_window + 1) * window_pitch];
  float* const patch = samples;
  const int i = threadIdx.x % patch_side;
  const int top = threadIdx.x < stride ? threadIdx.x / patch_side : patch_side;
  const int count = min(list.size() - first, keypoints_at_once);
  for (int k = blockIdx.x; k < count; k += gridDim.x) {
    const ListedKeypoint listed = list.ordered[first + k];
    const Window window(listed.keypoint);
    sample_window(window, list.octaves[listed.octave],
                  textures[listed.octave * intervals + listed.keypoint.sample.level - 1], samples);
    __syncthreads();

    const float centre = samples[window.side / 2 * (window_pitch + 1)];
    float pixels[rounds];
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      const int j = min(top + n * rows_at_once, patch_side - 1);
      pixels[n] = patch_pixel([&](int u, int v) { return samples[v * window_pitch + u]; }, window.side, i, j);
    }
    __syncthreads();

    __half* const stored = patches + std::int64_t{k} * patch_pitch;
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      if (top + n * rows_at_once >= patch_side) continue;
      patch[threadIdx.x + n * stride] = pixels[n];
      stored[threadIdx.x + n * stride] = __float2half((pixels[n] - centre) * patch_scale);
    }
    if (threadIdx.x < patch_pitch - patch_pixels) stored[patch_pixels + threadIdx.x] = __float2half(0);
    __syncthreads();

    float sum = 0;
#pragma unroll
    for (int n = 0; n < rounds; ++n) {
      const int j = top + n * rows_at_once;
      const float* const pixel = patch + threadIdx.x + n * stride;
      if (i >= 1 && i <= gradient_side && j >= 1 && j <= gradient_side)
        sum += fabsf(pixel[1] - pixel[-1]) + fabsf(pixel[patch_side] - pixel[-patch_side]);
    }
    sum = cuda::block_sum(sum);
    if (threadIdx.x == 0) {
      factors[k] = gradient_factor(sum) / patch_scale;
      features[first + k].keypoint = listed.keypoint;
    }
  }
}

// 16 patches by 8 components, over 8 terms.
__device__ void multiply_add([[maybe_unused]] unsigned upper, [[maybe_unused]] unsigned lower,
                             [[maybe_unused]] unsigned weights, [[maybe_unused]] float (&sums)[4]) {
#if __CUDA_ARCH__ >= 750
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper), "r"(lower), "r"(weights));
#else
  __trap();
#endif
}

// The warps share out the terms. A lane loads eight in a row, of patches and weights alike: that is not the
// instruction's order, but a sum does not mind.
__global__ void __launch_bounds__(threads)
    project_patches(ListView list, int first, const __half* __restrict__ patches,
                    const float* __restrict__ factors, const __half* __restrict__ weights,
                    const __grid_constant__ Descriptor offset, float unit, Feature* features) {
  constexpr int patch_groups = keypoints_per_block / 8;
  constexpr int weight_groups = padded_length / 8;
  __shared__ __align__(8) float parts[warps][keypoints_per_block][padded_length];
  const int warp = threadIdx.x / cuda::warp_size;
  const int row = threadIdx.x % cuda::warp_size / 4;
  const int quarter = threadIdx.x % 4;
  const int count = min(list.size() - first, keypoints_at_once);
  for (int start = blockIdx.x * keypoints_per_block; start < count;
       start += gridDim.x * keypoints_per_block) {
    float sums[patch_groups / 2][weight_groups][4]{};
#pragma unroll 2
    for (int term = warp * step_terms + 8 * quarter; term < patch_pitch; term += warps * step_terms) {
      const auto load = [&](const __half* rows, int at) {
        return *reinterpret_cast<const uint4*>(rows + (at * patch_pitch + term));
      };
      uint4 pixels[patch_groups];
#pragma unroll
      for (int p = 0; p < patch_groups; ++p) pixels[p] = load(patches, min(start + 8 * p + row, count - 1));
#pragma unroll
      for (int w = 0; w < weight_groups; ++w) {
        const uint4 weight = load(weights, 8 * w + row);
#pragma unroll
        for (int p = 0; p < patch_groups; p += 2) {
          multiply_add(pixels[p].x, pixels[p + 1].x, weight.x, sums[p / 2][w]);
          multiply_add(pixels[p].y, pixels[p + 1].y, weight.y, sums[p / 2][w]);
          multiply_add(pixels[p].z, pixels[p + 1].z, weight.z, sums[p / 2][w]);
          multiply_add(pixels[p].w, pixels[p + 1].w, weight.w, sums[p / 2][w]);
        }
      }
    }
#pragma unroll
    for (int p = 0; p < patch_groups; ++p) {
#pragma unroll
      for (int w = 0; w < weight_groups; ++w)
        *reinterpret_cast<float2*>(&parts[warp][8 * p + row][8 * w + 2 * quarter]) = {
            sums[p / 2][w][p % 2 * 2], sums[p / 2][w][p % 2 * 2 + 1]};
    }
    __syncthreads();
    for (int item = threadIdx.x; item < min(keypoints_per_block, count - start) * descriptor_length;
         item += threads) {
      const int k = item / descriptor_length;
      const int d = item % descriptor_length;
      float sum = 0;
#pragma unroll
      for (const auto& part : parts) sum += part[k][d];
      features[first + start + k].descriptor[d] = sum * unit * factors[start + k] - offset[d];
    }
    __syncthreads();
  }
}

}  // namespace

void LevelTextures::Release::operator()(std::vector<cudaTextureObject_t>* textures) const noexcept {
  for (const cudaTextureObject_t texture : *textures) REPRISE_CUDA_RELEASE(cudaDestroyTextureObject(texture));
  delete textures;
}

LevelTextures::LevelTextures(const Layout& layout, float* gaussians, const cuda::Stream& stream)
    : textures_(new std::vector<cudaTextureObject_t>) {
  cudaTextureDesc reading{};
  reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
  reading.filterMode = cudaFilterModeLinear;
  for (const Octave& octave : layout.octaves) {
    for (int level = 1; level <= intervals; ++level) {
      cudaResourceDesc image{.resType = cudaResourceTypePitch2D};
      image.res.pitch2D = {gaussians + octave.start(level), cudaCreateChannelDesc<float>(),
                           static_cast<std::size_t>(octave.width), static_cast<std::size_t>(octave.height),
                           octave.pitch * sizeof(float)};
      cudaTextureObject_t texture = 0;
      REPRISE_CUDA(cudaCreateTextureObject(&texture, &image, &reading, nullptr));
      textures_->push_back(texture);
    }
  }
  table_ = stream.constant_copy(*textures_);
}

HalfProjection::HalfProjection(const Projection& projection, const cuda::Stream& stream) {
  cudaFuncAttributes built{};
  REPRISE_CUDA(cudaFuncGetAttributes(&built, project_patches));
  if (built.ptxVersion < 75) throw Unavailable("it needs compute capability 7.5");
  const FoldedProjection folded(projection);
  offset = folded.offset;
  float largest = 1e-30F;
  for (const Descriptor& row : folded.weights) {
    for (const float weight : row) largest = std::max(largest, std::abs(weight));
  }
  unit = largest / 1024;
  std::vector<std::uint16_t> rows(padded_length * patch_pitch);
  for (int k = 0; k < patch_pixels; ++k) {
    for (int d = 0; d < descriptor_length; ++d)
      rows[d * patch_pitch + k] = __half_raw(__float2half(folded.weights[k][d] / unit)).x;
  }
  weights = stream.constant_copy(rows);
}

FastDescriptors::FastDescriptors(int room)
    : factors_(std::min(room, keypoints_at_once)), patches_(factors_.size() * patch_pitch), features_(room) {}

void FastDescriptors::queue(const ListView& list, const LevelTextures& textures,
                            const HalfProjection& projection, cudaStream_t stream) const {
  auto* const patches = reinterpret_cast<__half*>(patches_.data());
  for (int first = 0; first < list.room; first += keypoints_at_once) {
    const auto blocks = [&](int each, int per_multiprocessor) {
      return static_cast<unsigned>(
          std::min(pieces(list.room - first, each), per_multiprocessor * multiprocessors_));
    };
    cuda::launch(cut_patches, {blocks(1, 20), threads}, stream, list, first, textures.table(), patches,
                 factors_.data(), features_.data());
    cuda::launch(project_patches, {blocks(keypoints_per_block, 4), threads}, stream, list, first, patches,
                 factors_.data(), reinterpret_cast<const __half*>(projection.weights.data()),
                 projection.offset, projection.unit, features_.data());
  }
}

}  // namespace reprise::pcasift
