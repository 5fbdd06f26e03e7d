#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/pcasift/gradient/workload.hpp"

namespace reprise::pcasift {

/// `Differentiate` queues the writing of every pixel of dx and dy.
template <void (*Differentiate)(float* dx, float* dy, const float* image, int width, int height,
                                cudaStream_t)>
class GradientOnGpu : public Variant<ImageGradient> {
 public:
  explicit GradientOnGpu(const Setup<ImageGradient>& setup)
      : pins_{cuda::Pin(setup.input.pixels), cuda::Pin(setup.output.dx.pixels),
              cuda::Pin(setup.output.dy.pixels)},
        image_(setup.input.pixels.size()),
        dx_(image_.size()),
        dy_(image_.size()) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    {
      const auto scope = stages.scope("upload", stream_);
      stream_.upload(image_, input.pixels);
    }
    {
      const auto scope = stages.scope("differentiate", stream_);
      Differentiate(dx_.data(), dy_.data(), image_.data(), input.width, input.height, stream_);
    }
    {
      const auto scope = stages.scope("download", stream_);
      stream_.copy(output.dx.pixels.data(), dx_.data(), dx_.size());
      stream_.copy(output.dy.pixels.data(), dy_.data(), dy_.size());
    }
    stream_.wait();
  }

 private:
  cuda::Stream stream_;
  std::array<cuda::Pin, 3> pins_;
  cuda::Buffer<float> image_;
  cuda::Buffer<float> dx_;
  cuda::Buffer<float> dy_;
};

}  // namespace reprise::pcasift
