#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/subtraction/model/clipping.hpp"

namespace reprise::subtraction {

/// The clipped statistics of the output images, computed where they lie on the GPU.
class DeviceStatistics {
 public:
  DeviceStatistics();

  void queue(const OutputPlanes& images, std::size_t pixels, double sigmas, const cuda::Stream& stream);
  /// Waits for the stream.
  ImageStatistics fetch(const cuda::Stream& stream);

 private:
  cuda::Buffer<ImageSums> block_sums_;
  cuda::Mirror<ImageStatistics> statistics_;
};

}  // namespace reprise::subtraction
