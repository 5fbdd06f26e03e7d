#include "harness/split.hpp"
#include "variants/minkowski/analysis/on_gpu.hpp"
#include "variants/minkowski/cpu/plain.hpp"

namespace reprise::minkowski {
namespace {

class SplitByPlanes final : public Hybrid<Minkowski, OnGpu> {
 public:
  explicit SplitByPlanes(const Setup<Minkowski>& setup)
      : Hybrid(setup), cpu_(setup.input.extent, /*parallel=*/true), cpu_counts_(setup.output.counts.size()) {
    calibrate(setup, setup.input.extent.z);
  }

 private:
  // All the GPU's work is queued before the CPU starts, so the two work at once. Their slabs share a plane.
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_planes) override {
    queue(input, gpu_planes, output, stages);
    const bool has_share = gpu_planes < input.extent.z;
    const Field field = input.field().planes(std::max(gpu_planes - 1, 0), input.extent.z);
    Bounds bounds = input.bounds;
    bounds.is_first = bounds.is_first && gpu_planes == 0;
    for (std::size_t k = 0; k < cpu_counts_.size(); ++k) {
      {
        const auto scope = stages.scope("binmap_on_cpu");
        if (has_share) cpu_.pack(field, input.thresholds[k], bounds);
      }
      const auto scope = stages.scope("patterns_on_cpu");
      cpu_counts_[k] = has_share ? cpu_.count(bounds) : Counts{};
    }
    stream.wait();
    for (std::size_t k = 0; k < cpu_counts_.size(); ++k) output.counts[k] += cpu_counts_[k];
    output.measure(measures, stages);
  }

  PlainAnalysis cpu_;
  std::vector<Counts> cpu_counts_;
};

const RegisterVariant<Minkowski, SplitByPlanes> registration{{
    .name = "hybrid",
    .description = "cuda-shared on the first planes while openmp takes the rest",
    .needs = Needs::GpuAndThreads,
    .follows = "The histogram is additive",
    .parameters = {split_parameter()},
}};

}  // namespace
}  // namespace reprise::minkowski
