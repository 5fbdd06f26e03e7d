#include "variants/minkowski/analysis/on_gpu.hpp"
#include "variants/minkowski/gpu/overlapped.hpp"

namespace reprise::minkowski {
namespace {

class CudaTuned : public OnGpu {
 public:
  using OnGpu::OnGpu;

 private:
  Bitmap pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
              Counts* counts) override {
    return kernels_.pack(field, threshold, bounds, words, counts, stream);
  }
  void count(const Bitmap& bitmap, const Cells& cells, Counts* counts) override {
    kernels_.count(bitmap, cells, counts, stream);
  }

  OverlappedKernels kernels_;
};

const RegisterVariant<Minkowski, CudaTuned> registration{{
    .name = "cuda-tuned",
    .description = "16-byte loads, 32 patterns at once, and counters that never collide",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::minkowski
