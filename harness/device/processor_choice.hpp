#pragma once

#include <reprise/array.hpp>

#include "harness/device/backend_choice.hpp"

namespace reprise {

/// Where one call of a library does its work: on the processor that the caller named, or else on the GPU that
/// holds the data, or else where the field's command would.
template <EngineJob Job>
class ProcessorChoice {
 public:
  ProcessorChoice(std::optional<Processor> named, std::optional<int> gpu_of_data)
      : fixed_(named || !gpu_of_data ? named : Processor::gpu(*gpu_of_data)) {}

  /// Returns `work(processor)`, and records the variant in `info`. The two times are those of
  /// gpu_would_pay(). Throws Unavailable only if there is no choice of processor.
  template <class Work>
  auto run(double one_core_s, double gpu_start_s, RunInfo& info, Work work) {
    const auto on_backend = [&](const Backend<Job>& backend) {
      info.variant = backend.name;
      return work(backend.gpu ? Processor::gpu(*backend.gpu) : Processor::cpu());
    };
    if (fixed_) return on_backend(tuned_backend<Job>(*fixed_));
    open_.choose(one_core_s, gpu_start_s);
    return open_.run(info.notes, on_backend);
  }

 private:
  std::optional<Processor> fixed_;
  BackendChoice<Job> open_;
};

inline bool is_same_processor(Processor first, Processor second) {
  return first.is_gpu == second.is_gpu && first.number == second.number;
}

/// Adds the time for which it lives to a call's `engine_s`.
class EngineTimer {
 public:
  explicit EngineTimer(RunInfo& info) : info_(info) {}
  EngineTimer(const EngineTimer&) = delete;
  EngineTimer& operator=(const EngineTimer&) = delete;
  ~EngineTimer() { info_.engine_s += watch_.seconds(); }

 private:
  RunInfo& info_;
  Stopwatch watch_;
};

}  // namespace reprise
