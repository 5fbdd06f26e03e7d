// A field's whole job as an ordinary object. The libraries and the scientists' commands are built on this.
#pragma once

#include <functional>
#include <optional>
#include <reprise/common.hpp>
#include <string>

#include "harness/device/cuda_build.hpp"
#include "harness/device/gpu.hpp"
#include "harness/device/solver.hpp"

namespace reprise {

/// A job with an engine: one pipeline, and our tuned steps for each kind of processor. The options are part
/// of the input. The steps may keep references to the input and the output, and may pin them.
template <class Job>
concept EngineJob = requires(typename Job::Steps& steps, const typename Job::Input& input,
                             typename Job::Output& output, Stages& stages) {
  { Job::allocate(input) } -> std::same_as<typename Job::Output>;
  { Job::cpu_steps(input, output) } -> std::same_as<std::unique_ptr<typename Job::Steps>>;
  { Job::gpu_steps(input, output) } -> std::same_as<std::unique_ptr<typename Job::Steps>>;
  Job::run(steps, input, output, stages);
};

/// An implementation of a job, and the GPU that it runs on.
template <class Job>
struct Backend {
  std::string name;        ///< For the user to read.
  std::optional<int> gpu;  ///< Empty if it needs none.
  std::function<std::unique_ptr<Solver<Job>>(const typename Job::Input&, typename Job::Output&)> make;
};

/// Our tuned code. The benchmark registers the same steps and pipeline under the same two names.
template <EngineJob Job>
Backend<Job> tuned_backend(Processor processor) {
  const auto make = [on_gpu = processor.is_gpu](const typename Job::Input& input,
                                                typename Job::Output& output) {
    if (!on_gpu) return std::make_unique<Pipeline<Job>>(Job::cpu_steps(input, output));
    if constexpr (built_with_cuda) return std::make_unique<Pipeline<Job>>(Job::gpu_steps(input, output));
    throw Unavailable(gpu::why_unavailable());
  };
  if (processor.is_gpu) return {.name = "cuda-tuned", .gpu = processor.number, .make = make};
  return {.name = "cpu-tuned", .make = make};
}

/// A job that is set up once and run many times. It owns the output. `input` must outlive it; the input's
/// values may change between runs, but its shape may not. No member changes the caller's current GPU.
template <EngineJob Job>
class Engine {
 public:
  using Input = typename Job::Input;
  using Output = typename Job::Output;

  /// These throw Unavailable if the processor cannot do the job.
  Engine(const Input& input, Processor processor) : Engine(input, tuned_backend<Job>(processor)) {}
  Engine(const Input& input, const Backend<Job>& backend) : input_(input), output_(Job::allocate(input)) {
    if (backend.gpu) device_.emplace(*backend.gpu);
    const auto scope = enter_device();
    solver_ = backend.make(input_, output_);
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() {
    try {
      const auto scope = enter_device();
      solver_.reset();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): each resource reports its own failure.
    }
  }

  /// The output may be moved from after the last run.
  Output& run() {
    const auto scope = enter_device();
    Stages stages;
    solver_->run(input_, output_, stages);
    stages.collect();  // Nobody reads the times, but this frees their events and reports a failed GPU.
    return output_;
  }

 private:
  [[nodiscard]] std::optional<gpu::DeviceScope> enter_device() const {
    if (!device_) return std::nullopt;
    return std::optional<gpu::DeviceScope>(std::in_place, *device_);
  }

  const Input& input_;
  Output output_;
  std::optional<gpu::Device> device_;
  std::unique_ptr<Solver<Job>> solver_;  // Last, as it may hold pins on the output.
};

}  // namespace reprise
