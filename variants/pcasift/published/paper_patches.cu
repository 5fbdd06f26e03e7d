// Steps 5 and 6 of the paper: patches and gradients go through global memory. The scattered loads of the
// turned window bound it.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/published/paper_kernels.hpp"

namespace reprise::pcasift {
namespace {

__global__ void __launch_bounds__(1024) cut_patches(const ListedKeypoint* keypoints, const Octave* octaves,
                                                    const float* gaussians, float* patches) {
  const int i = blockIdx.y * blockDim.x + threadIdx.x;
  const int j = blockIdx.z * blockDim.y + threadIdx.y;
  if (i >= patch_side || j >= patch_side) return;
  const ListedKeypoint listed = keypoints[blockIdx.x];
  const Octave octave = octaves[listed.octave];
  const Window window(listed.keypoint);
  const float* const level = gaussians + octave.start(listed.keypoint.sample.level);
  patches[blockIdx.x * patch_pixels + j * patch_side + i] =
      patch_pixel([&](int u, int v) { return window.sample(level, octave, u, v); }, window.side, i, j);
}

__global__ void differentiate_patches(const ListedKeypoint* keypoints, const float* patches,
                                      const float* mean, float* gradients, Feature* features) {
  const float* const patch = patches + blockIdx.x * patch_pixels;
  const auto gradient = [&](int k) {
    const GradientTerms terms(k);
    return patch[terms.added] - patch[terms.subtracted];
  };
  float sum = 0;
  for (int k = threadIdx.x; k < gradient_length; k += blockDim.x) sum += fabsf(gradient(k));
  const float factor = gradient_factor(cuda::block_sum(sum));
  for (int k = threadIdx.x; k < gradient_length; k += blockDim.x)
    gradients[blockIdx.x * gradient_length + k] = gradient(k) * factor - mean[k];
  if (threadIdx.x == 0) features[blockIdx.x].keypoint = keypoints[blockIdx.x].keypoint;
}

}  // namespace

void PaperGpu::make_gradients(const ListView& list, int first, int count, const float* mean, float* patches,
                              float* gradients, Feature* features) const {
  const dim3 grid(count, pieces<unsigned>(patch_side, block.x), pieces<unsigned>(patch_side, block.y));
  cuda::launch(cut_patches, {grid, block}, stream, list.ordered + first, list.octaves, gaussians, patches);
  cuda::launch(differentiate_patches, {grid.x, 256}, stream, list.ordered + first, patches, mean, gradients,
               features + first);
}

}  // namespace reprise::pcasift
