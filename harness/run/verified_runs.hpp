#pragma once

#include <set>
#include <stdexcept>

#include "harness/fixture.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/soundness/output_probe.hpp"
#include "harness/soundness/run_record.hpp"

namespace reprise {

class WrongAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The variant did something after which it cannot be measured any further.
class UnsoundRun : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The status of a case that this exception has ended. `has_run` says whether its variant had done a job by
/// then.
Status status_after(const std::exception& cause, bool has_run);

/// Runs a variant that has been set up, and holds each output to the fixture's reference. The case's `checks`
/// are those of the first output, or of the first wrong one.
class VerifiedRuns {
 public:
  VerifiedRuns(Fixture& fixture, Case& record) : fixture_(fixture), record_(record) {}

  /// Fills the output and the GPU's buffers with NaN, so that no run gains by what an earlier one left.
  void poison();
  void flush_host_caches();
  void flush_gpu_cache() const;

  /// Does the job, and returns once the GPU has nothing left to do.
  void run(Stages& stages);
  /// The same on the clocks, with nothing before or after it.
  RunRecord timed_run();
  /// Poisons, flushes, runs and verifies. `occasion` starts the message of a WrongAnswer.
  RunRecord sample(const std::string& occasion);

  /// Loads the answer to which later outputs are held.
  void expect(const Path& reference);
  /// Takes the present output as right, because the reference was made from it.
  void accept_output() { verified_.insert(fixture_.output_digest()); }
  /// These two judge the output of the latest timed run. They throw WrongAnswer, or UnsoundRun if that output
  /// has changed since the clock stopped.
  void verify(const std::string& occasion);
  void require(Checks checks, const std::string& occasion);

  /// The output of the latest timed run, as it was when the clock stopped.
  [[nodiscard]] const OutputProbe& latest_output() const { return latest_output_; }

 private:
  void require_settled_output();

  Fixture& fixture_;
  Case& record_;
  Stages stages_;
  HostCacheFlusher host_cache_;
  OutputProbe latest_output_;
  std::set<std::string> verified_;
};

}  // namespace reprise
