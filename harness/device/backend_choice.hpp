#pragma once

#include <omp.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "harness/device/engine.hpp"
#include "support/activity.hpp"
#include "support/job_limits.hpp"

namespace reprise {

/// Whether a GPU would finish first. `one_core_s` is the job's time on one core, and `gpu_start_s` is the
/// cost of starting the GPU. The CPU gets as far as its quota lets it. CUDA takes several hundred megabytes
/// of the host's memory, so it is not started under a tight limit, at which the kernel would kill the
/// process.
inline bool gpu_would_pay(double one_core_s, double gpu_start_s, double cpus, double memory_bytes) {
  constexpr double least_memory_for_cuda = 0x1p30;
  return one_core_s / cpus > gpu_start_s && memory_bytes > least_memory_for_cuda;
}

/// Where a job of a batch runs, and what else the batch has to do.
struct BatchPlace {
  int gpu = 0;
  double repeats = 1;  ///< About how many such jobs there are. They share the cost of starting the GPU.
  double cpus = 1;     ///< What the whole batch may use.
};

/// The backend that does a user's job: the one that they named, or else the tuned one that will finish first.
template <EngineJob Job>
class BackendChoice {
 public:
  /// Leaves the choice between the CPU and GPU number `gpu` to choose().
  BackendChoice() = default;
  explicit BackendChoice(int gpu) : gpu_(gpu) {}
  explicit BackendChoice(Backend<Job> named)
      : backend_(std::move(named)), is_named_(true), is_chosen_(true) {}

  /// Takes the GPU if there is one, however small the job is.
  void prefer_gpu() { prefers_gpu_ = true; }

  [[nodiscard]] BackendChoice in_batch(const BatchPlace& place) const {
    BackendChoice choice = *this;
    choice.place_ = place;
    choice.gpu_ = place.gpu;
    if (backend_.gpu) choice.backend_.gpu = place.gpu;
    return choice;
  }

  /// Chooses the CPU or the GPU by gpu_would_pay(), unless the user named a backend or an earlier call has
  /// chosen.
  void choose(double one_core_s, double gpu_start_s) {
    if (std::exchange(is_chosen_, true)) return;
    const BatchPlace place =
        place_.value_or(BatchPlace{.cpus = std::min<double>(omp_get_max_threads(), cpu_limit())});
    if ((prefers_gpu_ ||
         gpu_would_pay(place.repeats * one_core_s, gpu_start_s, place.cpus, memory_limit())) &&
        gpu::why_unavailable().empty())
      backend_ = tuned_backend<Job>(Processor::gpu(gpu_));
  }

  /// Returns `work(backend)`. If a GPU that the user did not ask for cannot do the job, the CPU does it, and
  /// a note says so. Throws InputError if a named backend cannot do it.
  template <class Work>
  auto run(std::vector<std::string>& notes, Work work) {
    try {
      const ActivityScope activity(backend_.gpu ? Activity::Gpu : Activity::Cpu);
      return work(backend_);
    } catch (const Unavailable& cause) {
      if (is_named_ || !backend_.gpu) throw InputError(backend_.name + " cannot run here: " + cause.what());
      notes.push_back(std::string("using the CPU, as the GPU cannot be used: ") + cause.what());
      backend_ = tuned_backend<Job>(Processor::cpu());
      return work(backend_);
    }
  }

  /// For the next job of the same command. It keeps to the processor that the user named, and takes a GPU
  /// that has been started already.
  template <EngineJob Next>
  [[nodiscard]] BackendChoice<Next> for_next_job() const {
    if (is_named_)
      return BackendChoice<Next>(
          tuned_backend<Next>(backend_.gpu ? Processor::gpu(*backend_.gpu) : Processor::cpu()));
    BackendChoice<Next> next(gpu_);
    if (backend_.gpu) next.prefer_gpu();
    return next;
  }

  [[nodiscard]] const std::string& name() const { return backend_.name; }

 private:
  Backend<Job> backend_ = tuned_backend<Job>(Processor::cpu());
  int gpu_ = 0;
  std::optional<BatchPlace> place_;
  bool prefers_gpu_ = false;
  bool is_named_ = false;
  bool is_chosen_ = false;
};

}  // namespace reprise
