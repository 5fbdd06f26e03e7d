// A thread turns each pixel's samples into its grey, in double precision as the host does. The bound is the
// GPU's memory, or on a GPU with few double-precision units, the division.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/greys.hpp"

namespace reprise::pcasift {
namespace {

template <class T>
__global__ void convert_to_grey(OpaqueSamples samples, float* greys) {
  const auto pixel = static_cast<std::int64_t>(cuda::thread_index());
  if (pixel < samples.pixels) greys[pixel] = samples.grey_at<T>(pixel);
}

class CudaGreys final : public GpuGreys {
 public:
  explicit CudaGreys(std::size_t pixels) : greys_(pixels) {}

  [[nodiscard]] const float* data() const override { return greys_.data(); }

  void write(const OpaqueSamples& samples) override {
    with_voxel_type(samples.type, [&]<class T>(T) {
      cuda::launch(convert_to_grey<T>, cuda::cover(samples.pixels), stream_, samples, greys_.data());
    });
    stream_.wait();
  }

 private:
  cuda::Stream stream_{"greys"};
  cuda::Buffer<float> greys_;
};

}  // namespace

std::unique_ptr<GpuGreys> make_gpu_greys(std::size_t pixels) { return std::make_unique<CudaGreys>(pixels); }

}  // namespace reprise::pcasift
