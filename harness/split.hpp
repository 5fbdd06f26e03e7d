// Dividing one job between a GPU and the CPU.
#pragma once

#include <functional>

#include "harness/device/stages.hpp"
#include "harness/variant.hpp"

namespace reprise {

/// The parameter `split`, for a hybrid variant to register.
ParameterSpec split_parameter();

struct Split {
  int gpu_units = 0;
  int units = 0;

  [[nodiscard]] Metrics metrics() const { return {{"gpu_share", static_cast<double>(gpu_units) / units}}; }
};

/// The split of `units` equal pieces that the parameter asks for. `seconds_with(n)` does the whole job with n
/// of them on the GPU and returns its time. Call this during set-up, so that no calibration run is reported.
Split choose_split(const Parameters& parameters, int units, const std::function<double(int)>& seconds_with);

/// The time of a run whose stages are not reported, for choose_split.
double seconds_of(const std::function<void(Stages&)>& run);

/// Makes a hybrid of the variant `Base`. It finds the split during set-up, and reports it as a metric.
template <class Workload, class Base = Variant<Workload>>
class Hybrid : public Base {
 public:
  using Base::Base;
  using Input = typename Workload::Input;
  using Output = typename Workload::Output;

  void run(const Input& input, Output& output, Stages& stages) final {
    run_split(input, output, stages, split_.gpu_units);
  }
  [[nodiscard]] Metrics metrics() const final { return split_.metrics(); }

 protected:
  /// Call it at the end of the constructor.
  void calibrate(const Setup<Workload>& setup, int units) {
    split_ = choose_split(setup.parameters, units, [&](int gpu_units) {
      return seconds_of([&](Stages& stages) { run_split(setup.input, setup.output, stages, gpu_units); });
    });
  }
  /// Does the whole job, with the first `gpu_units` on the GPU.
  virtual void run_split(const Input& input, Output& output, Stages& stages, int gpu_units) = 0;

 private:
  Split split_;
};

/// A hybrid of a job with an engine. `SplitSteps` are that job's steps, constructed from the Setup, and their
/// member `split(gpu_units)` sets the GPU's part of the next run.
template <class Job, class SplitSteps>
class HybridPipeline final : public Hybrid<Job> {
 public:
  HybridPipeline(const Setup<Job>& setup, int units) : steps_(setup) { this->calibrate(setup, units); }

 private:
  void run_split(const typename Job::Input& input, typename Job::Output& output, Stages& stages,
                 int gpu_units) override {
    steps_.split(gpu_units);
    Job::run(steps_, input, output, stages);
  }

  SplitSteps steps_;
};

}  // namespace reprise
