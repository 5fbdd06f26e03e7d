// The two ways in which a program does a job: as a whole process, or resident, over the protocol that
// docs/programs.md sets out.
#pragma once

#include "harness/run/program/posed_problem.hpp"
#include "harness/run/program/process.hpp"
#include "harness/soundness/run_record.hpp"

namespace reprise {

/// Each function throws ProgramTimeout for a hang, Unavailable if the program declines the problem, and
/// std::runtime_error for any other failure. The end of what a failed program printed goes to standard error.
class JobRunner {
 public:
  /// A resident program is started, with the parameters of `first`, and this waits until it is ready. The
  /// program may take `timeout_s` in all.
  JobRunner(const Manifest& manifest, const CaseKey& key, const ProgramJob& first, double timeout_s);

  /// The time that a resident program took to get ready.
  [[nodiscard]] double setup_s() const { return setup_s_; }
  /// The record has the times, the stages and the CPU time.
  RunRecord run(const ProgramJob& job);
  /// Tells a resident program that no job follows, and gives it `grace_s` to end by itself.
  void finish(double grace_s);

 private:
  [[nodiscard]] Invocation invocation_for(const ProgramJob& job) const;
  RunRecord run_whole(const ProgramJob& job);
  RunRecord run_resident(const ProgramJob& job);

  const Manifest& manifest_;
  int threads_;
  int device_;
  TimeLimit limit_;
  std::optional<Process> resident_;
  double setup_s_ = 0;
  int runs_ = 0;  // Those that have ended. They tell a slow program from one that hangs.
  double longest_run_s_ = 0;
};

/// The manifest's version, or the first line with a version number that its command for that prints.
std::string version_of(const Manifest& manifest);

}  // namespace reprise
