#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/pcasift/difference/workload.hpp"

namespace reprise::pcasift {

/// `Subtract` queues first -= second.
template <void (*Subtract)(float* first, const float* second, int width, int height, cudaStream_t)>
class DifferenceOnGpu : public Variant<ImageDifference> {
 public:
  explicit DifferenceOnGpu(const Setup<ImageDifference>& setup)
      : pins_{cuda::Pin(setup.input.first.pixels), cuda::Pin(setup.input.second.pixels),
              cuda::Pin(setup.output.difference.pixels)},
        first_(setup.input.first.pixels.size()),
        second_(first_.size()) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    {
      const auto scope = stages.scope("upload", stream_);
      stream_.upload(first_, input.first.pixels);
      stream_.upload(second_, input.second.pixels);
    }
    {
      const auto scope = stages.scope("subtract", stream_);
      Subtract(first_.data(), second_.data(), input.first.width, input.first.height, stream_);
    }
    {
      const auto scope = stages.scope("download", stream_);
      stream_.copy(output.difference.pixels.data(), first_.data(), first_.size());
    }
    stream_.wait();
  }

 private:
  cuda::Stream stream_;
  std::array<cuda::Pin, 3> pins_;
  cuda::Buffer<float> first_;
  cuda::Buffer<float> second_;
};

}  // namespace reprise::pcasift
