// The harmonic sums on the GPU. Each call queues its kernels and returns.
#pragma once

#include <variant>

#include "variants/pulsar/gpu/candidate_list.hpp"
#include "variants/pulsar/model/screen.hpp"

namespace reprise::pulsar {

/// All of it is on the GPU.
struct SumJob {
  SumPlan plan;
  const float* powers = nullptr;
  std::variant<BestSink, GpuListSink> sink;
  cudaStream_t stream = nullptr;
};

/// Calls `action(tag, sink)`, where `tag()` is the algorithm as a constant.
template <class Action>
void with_kernel_types(const SumJob& job, Action action) {
  with_algorithm(job.plan.algorithm, [&](auto algorithm) {
    std::visit([&](const auto& sink) { action(algorithm, sink); }, job.sink);
  });
}

/// Finds every cell's best sum. The job's sink must be a BestSink.
void find_best_sums(const SumJob& job);

/// Sums only the cells that pass the screen of model/screen.hpp. Later plans may differ from the first only
/// in having fewer series.
class ScreenedSums {
 public:
  explicit ScreenedSums(const SumPlan& plan)
      : screen_(choose_screen(plan)), bytes_(std::size_t{1} * plan.shape.lines() * screen_.pitch) {}

  /// Best sums cannot be screened, and go to find_best_sums.
  void queue(const SumJob& job) const;

 private:
  Screen screen_;
  cuda::Buffer<std::uint8_t> bytes_;
};

}  // namespace reprise::pulsar
