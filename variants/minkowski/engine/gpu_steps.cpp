#include "variants/minkowski/engine/by_level.hpp"
#include "variants/minkowski/gpu/overlapped.hpp"
#include "variants/minkowski/gpu/steps.hpp"
#include "variants/minkowski/gpu/sweep_steps.hpp"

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

std::unique_ptr<Steps> gpu_steps_by_level(const Minkowski::Input& input, Minkowski::Output& output) {
  return std::make_unique<FastGpuSteps>(input, output);
}

std::unique_ptr<Steps> Minkowski::gpu_steps(const Input& input, Output& output) {
  std::vector<Sweep> sweeps =
      plan_sweeps(input.thresholds, passes_worth_a_sweep, GpuSweepSteps::longest_sweep());
  if (sweeps.empty()) return gpu_steps_by_level(input, output);
  return std::make_unique<GpuSweepSteps>(input, output, std::move(sweeps));
}

}  // namespace reprise::minkowski
