#include "variants/minkowski/gpu/overlapped.hpp"
#include "variants/minkowski/gpu/steps.hpp"

namespace reprise::minkowski {
namespace {

class FastGpuSteps final : public GpuSteps {
 public:
  using GpuSteps::GpuSteps;

 private:
  Bitmap queue_pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                    Counts* counts) override {
    return kernels_.pack(field, threshold, bounds, words, counts, stream);
  }
  void queue_count(const Bitmap& bitmap, const Cells& cells, Counts* counts) override {
    kernels_.count(bitmap, cells, counts, stream);
  }

  OverlappedKernels kernels_;
};

}  // namespace

std::unique_ptr<Steps> Minkowski::gpu_steps(const Input& input, Output& output) {
  return std::make_unique<FastGpuSteps>(input, output);
}

}  // namespace reprise::minkowski
