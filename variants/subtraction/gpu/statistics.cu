// Clipped statistics with no trip to the host between passes. Each pass reads the three output images once,
// and is bound by memory. Sums are added in a fixed order, so the result is the same on every run.
#include "variants/subtraction/gpu/statistics.hpp"

#include "harness/cuda/launch.cuh"

namespace reprise::subtraction {
namespace {

constexpr int threads = 256;

__device__ ImageSums sum_over_block(const ImageSums& own) {
  const auto sum = [](const Moments& part) {
    return Moments{cuda::block_sum(part.count), cuda::block_sum(part.sum), cuda::block_sum(part.squares)};
  };
  return {{sum(own.kept.difference), sum(own.kept.noise), sum(own.kept.flagged_difference),
           sum(own.kept.flagged_noise)},
          sum(own.chi)};
}

__global__ void sum_pixels(OutputPlanes images, std::size_t pixels, const ImageStatistics* statistics,
                           ImageSums* block_sums) {
  const ImageStatistics bounds = *statistics;
  ImageSums sums;
#pragma unroll 4
  for (std::size_t i = cuda::thread_index(); i < pixels; i += std::size_t{gridDim.x} * threads) {
    bounds.add_pixel(sums, images.difference[i], images.noise[i], images.mask[i]);
  }
  sums = sum_over_block(sums);
  if (threadIdx.x == 0) block_sums[blockIdx.x] = sums;
}

__global__ void narrow_bounds(const ImageSums* block_sums, int blocks, double sigmas,
                              ImageStatistics* statistics) {
  ImageSums sums;
  for (int block = threadIdx.x; block < blocks; block += threads) sums += block_sums[block];
  sums = sum_over_block(sums);
  if (threadIdx.x == 0) statistics->update(sums, sigmas);
}

}  // namespace

DeviceStatistics::DeviceStatistics()
    : block_sums_(std::size_t{6} * cuda::multiprocessor_count()), statistics_(1) {}

void DeviceStatistics::queue(const OutputPlanes& images, std::size_t pixels, double sigmas,
                             const cuda::Stream& stream) {
  const auto blocks = static_cast<unsigned>(block_sums_.size());
  statistics_.host[0] = {};
  stream.upload(statistics_, 1);
  for (int pass = 0; pass < image_passes; ++pass) {
    cuda::launch(sum_pixels, {blocks, threads}, stream, images, pixels, statistics_.device.data(),
                 block_sums_.data());
    cuda::launch(narrow_bounds, {1, threads}, stream, block_sums_.data(), blocks, sigmas,
                 statistics_.device.data());
  }
}

ImageStatistics DeviceStatistics::fetch(const cuda::Stream& stream) {
  stream.download(statistics_, 1);
  stream.wait();
  return statistics_.host[0];
}

}  // namespace reprise::subtraction
