#pragma once

#include <memory>

#include "datasets/greys.hpp"

namespace reprise::pcasift {

/// Grey values in the memory of the current GPU. This header needs none of CUDA's.
class GpuGreys {
 public:
  GpuGreys() = default;
  GpuGreys(const GpuGreys&) = delete;
  GpuGreys& operator=(const GpuGreys&) = delete;
  virtual ~GpuGreys() = default;

  [[nodiscard]] virtual const float* data() const = 0;
  /// The samples are on the GPU too. It returns when the greys are written.
  virtual void write(const OpaqueSamples& samples) = 0;
};

/// Only a build with CUDA defines this.
std::unique_ptr<GpuGreys> make_gpu_greys(std::size_t pixels);

}  // namespace reprise::pcasift
