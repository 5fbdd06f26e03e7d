// The backend with which a BatchCommand does its jobs.
#pragma once

#include "harness/batch_command.hpp"
#include "harness/device/backend_choice.hpp"
#include "harness/variant_backend.hpp"
#include "harness/workload.hpp"

namespace reprise {

/// One run of the engine, as the observer reaches it. A job whose arrays may lie on a GPU overrides this.
template <class Job>
class ObservedSolve {
 public:
  ObservedSolve(const typename Job::Input& input, typename Job::Output& output)
      : input_(input), output_(output) {}
  ObservedSolve(const ObservedSolve&) = delete;
  ObservedSolve& operator=(const ObservedSolve&) = delete;
  virtual ~ObservedSolve() = default;

  /// Bytes on the host that stand for the output. They are sent before the run, and fetched after it.
  virtual std::vector<std::span<std::byte>> watched_bytes() { return field_bytes(output_); }
  virtual void send_watched() {}
  virtual void fetch_watched() {}

  /// These two are whole and on the host. They are called only after the run.
  virtual const typename Job::Input& input() { return input_; }
  virtual typename Job::Output& output() { return output_; }

 private:
  const typename Job::Input& input_;
  typename Job::Output& output_;
};

/// The workload's `digest` and `check`, for the inputs that the command gives to the engine.
template <class Job>
struct SolutionChecks {
  void (*digest)(const typename Job::Input&, Digest&);
  Checks (*check)(const typename Job::Input&, const typename Job::Output& reference,
                  const typename Job::Output&);
  /// It may be null, and may return null, if the arrays lie on the host.
  std::unique_ptr<ObservedSolve<Job>> (*on_gpu)(const typename Job::Input&, typename Job::Output&) = nullptr;
};

template <class Job, class Registered>
class ObservedSolver final : public Solver<Job> {
 public:
  using Input = typename Job::Input;
  using Output = typename Job::Output;

  ObservedSolver(const Backend<Registered>& backend, const Input& input, Output& output,
                 SolutionChecks<Job> checks, SolveObserver& observer)
      : checks_(checks), observer_(observer) {
    showing_failure([&] { solver_ = backend.make(input, output); });
  }

  void run(const Input& input, Output& output, Stages& stages) override {
    auto solve = checks_.on_gpu != nullptr ? checks_.on_gpu(input, output) : nullptr;
    if (!solve) solve = std::make_unique<ObservedSolve<Job>>(input, output);
    observer_.solving(solve->watched_bytes());
    showing_failure([&] {
      solve->send_watched();
      solver_->run(input, output, stages);
      solve->fetch_watched();
    });
    const auto input_digest = [&] {
      Digest digest;
      checks_.digest(solve->input(), digest);
      return digest.hex();
    };
    const auto check_against = [&](const Path& file) {
      Output reference = Job::allocate(solve->input());
      load_fields(file, reference);
      return checks_.check(solve->input(), reference, solve->output());
    };
    observer_.solved({.output_bytes = solve->watched_bytes(),
                      .input_digest = input_digest,
                      .save = [&](const Path& file) { store_fields(solve->output(), file); },
                      .check_against = check_against});
  }

 private:
  template <class Action>
  void showing_failure(Action action) {
    try {
      action();
    } catch (...) {
      observer_.failed(std::current_exception());
      throw;
    }
  }

  SolutionChecks<Job> checks_;
  SolveObserver& observer_;
  std::unique_ptr<Solver<Registered>> solver_;
};

/// The job's variant, as if the user had named it. `job` must outlive the result. The variant is
/// registered for the type `Registered`, which has the input and the output of `Job`.
template <class Job, class Registered = Job>
BackendChoice<Job> observed_backend(const CommandJob& job, SolutionChecks<Job> checks) {
  const auto plain = variant_backend<Registered>(job.variant, job.parameters, job.device);
  Backend<Job> observed{.name = plain.name, .gpu = plain.gpu};
  observed.make = [plain, checks, &job](const typename Job::Input& input, typename Job::Output& output) {
    return std::make_unique<ObservedSolver<Job, Registered>>(plain, input, output, checks, job.observer);
  };
  return BackendChoice<Job>(std::move(observed));
}

}  // namespace reprise
