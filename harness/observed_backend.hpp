// The backend with which a BatchCommand does its jobs.
#pragma once

#include "harness/batch_command.hpp"
#include "harness/device/backend_choice.hpp"
#include "harness/variant_backend.hpp"
#include "harness/workload.hpp"

namespace reprise {

/// The workload's `digest` and `check`, for the inputs that the command gives to the engine.
template <class Job>
struct SolutionChecks {
  void (*digest)(const typename Job::Input&, Digest&);
  Checks (*check)(const typename Job::Input&, const typename Job::Output& reference,
                  const typename Job::Output&);
};

template <class Job>
class ObservedSolver final : public Solver<Job> {
 public:
  using Input = typename Job::Input;
  using Output = typename Job::Output;

  ObservedSolver(const Backend<Job>& backend, const Input& input, Output& output, SolutionChecks<Job> checks,
                 SolveObserver& observer)
      : checks_(checks), observer_(observer) {
    showing_failure([&] { solver_ = backend.make(input, output); });
  }

  void run(const Input& input, Output& output, Stages& stages) override {
    observer_.solving(field_bytes(output));
    showing_failure([&] { solver_->run(input, output, stages); });
    const auto input_digest = [&] {
      Digest digest;
      checks_.digest(input, digest);
      return digest.hex();
    };
    const auto check_against = [&](const Path& file) {
      Output reference = Job::allocate(input);
      load_fields(file, reference);
      return checks_.check(input, reference, output);
    };
    observer_.solved({.output_bytes = field_bytes(output),
                      .input_digest = input_digest,
                      .save = [&](const Path& file) { store_fields(output, file); },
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
  std::unique_ptr<Solver<Job>> solver_;
};

/// The job's variant, as if the user had named it. `job` must outlive the result.
template <class Job>
BackendChoice<Job> observed_backend(const CommandJob& job, SolutionChecks<Job> checks) {
  const Backend<Job> plain = variant_backend<Job>(job.variant, job.parameters, job.device);
  Backend<Job> observed = plain;
  observed.make = [plain, checks, &job](const typename Job::Input& input, typename Job::Output& output) {
    return std::make_unique<ObservedSolver<Job>>(plain, input, output, checks, job.observer);
  };
  return BackendChoice<Job>(std::move(observed));
}

}  // namespace reprise
