#pragma once

#include <cufft.h>

#include "harness/cuda/stream.hpp"
#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

/// cuFFT's forward transform of a batch of series, at the plan's pitches.
class GpuTransform {
 public:
  GpuTransform(const SearchPlan& plan, int batch, cudaStream_t stream);
  /// Only makes the plan, which loads its kernels. It has no memory to work in, and may not be run.
  GpuTransform(const SearchPlan& plan, int batch);

  /// The first transform would do this. It needs no GPU.
  static void load_library();

  /// Queues it, for the whole batch.
  void operator()(float* series, Amplitude* spectra) const;

 private:
  struct Handle {
    Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    cufftHandle value = 0;
  };

  std::size_t scratch_bytes_ = 0;
  cuda::Buffer<std::byte> scratch_;
  Handle handle_;
};

}  // namespace reprise::pulsar
