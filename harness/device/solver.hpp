// The two interfaces on which every field is built. Neither knows of the benchmark.
//
// A *job* is a struct that names a computation: its `Input`, its `Output`, and `allocate(input)`, which makes
// room for the output. A job that has an engine also has `Steps` and a `run` that calls them in order.
#pragma once

#include <memory>

#include "harness/device/stages.hpp"
#include "support/metrics.hpp"

namespace reprise {

/// Something that does a job, as often as it is asked. Its constructor does the one-time work.
template <class Job>
class Solver {
 public:
  using Input = typename Job::Input;
  using Output = typename Job::Output;

  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  /// Writes all of `output`, inside stage scopes, and returns once it is on the host.
  virtual void run(const Input& input, Output& output, Stages& stages) = 0;
  [[nodiscard]] virtual Metrics metrics() const { return {}; }
};

/// The base of each job's `Steps`: the operations that differ from one implementation to another.
class BasicSteps {
 public:
  BasicSteps() = default;
  BasicSteps(const BasicSteps&) = delete;
  BasicSteps& operator=(const BasicSteps&) = delete;
  virtual ~BasicSteps() = default;

  /// The clock that times these steps. Steps that queue work on a GPU return their stream.
  virtual StageClock& clock(Stages& stages) { return stages.host_clock(); }
  [[nodiscard]] virtual Metrics metrics() const { return {}; }
};

/// A job's one pipeline, composed with a set of steps.
template <class Job>
class Pipeline final : public Solver<Job> {
 public:
  explicit Pipeline(std::unique_ptr<typename Job::Steps> steps) : steps_(std::move(steps)) {}

  void run(const typename Job::Input& input, typename Job::Output& output, Stages& stages) override {
    Job::run(*steps_, input, output, stages);
  }
  [[nodiscard]] Metrics metrics() const override { return steps_->metrics(); }

 private:
  std::unique_ptr<typename Job::Steps> steps_;
};

}  // namespace reprise
