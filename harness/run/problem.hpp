#pragma once

#include <list>
#include <span>

#include "harness/run/runner.hpp"
#include "harness/run/task.hpp"
#include "support/scratch.hpp"

namespace reprise {

/// How long the baseline may take over an answer that is not timed, if the user allows a launch `timeout_s`.
double answer_timeout(const CaseKey& key, double timeout_s);

/// What the process with this number, from 0, does for a case.
TimedSampling sampling_for(const CaseKey& key, int index, const RunOptions& options);

/// Starts a process that measures an outside program. It needs no Problem, and none may be open.
Case measure_program_in_child(const CaseKey& key, int index, const RunOptions& options);

/// Starts the processes of the cases that solve one problem. They share a folder, which holds the generated
/// input and the baseline's answers.
class Problem {
 public:
  Problem(CaseKey baseline, const RunOptions& options) : baseline_(std::move(baseline)), options_(options) {}

  [[nodiscard]] const CaseKey& baseline() const { return baseline_; }
  [[nodiscard]] const Path& folder() const { return folder_.path(); }

  /// Returns the tasks for those answers of the baseline that no timed case will give. They may run at once.
  [[nodiscard]] std::vector<ProcessTask> answer_tasks(bool baseline_is_timed) const;
  void take_answer(const Case& answer);

  /// Measures a case in its first process. Unless it is the baseline's own, the baseline's answer must be
  /// there already.
  Case run(const CaseKey& key, bool previews);
  /// Samples a passed case in one more process, which has this number.
  [[nodiscard]] Case run_again(const CaseKey& key, int index) const;

 private:
  [[nodiscard]] bool answers_apart() const { return options_.answers_at_once > 1; }
  [[nodiscard]] Case in_child(const CaseKey& key, const decltype(ProcessTask::mode)& mode) const;
  [[nodiscard]] Case measure_case(const CaseKey& key, bool previews) const;

  CaseKey baseline_;
  const RunOptions& options_;
  ScratchFolder folder_;
  std::optional<Case> baseline_failure_;
  bool baseline_reported_ = false;
};

/// The problems whose folders are still needed.
class Problems {
 public:
  explicit Problems(const RunOptions& options) : options_(options) {}

  /// Returns the problem of the first case in `left`, with the baseline's answers in place. If that case is
  /// the baseline's and `is_first_process` is set, the answers are left for the case to give. The other cases
  /// tell which answers are worth making at the same time.
  Problem& ready_for(std::span<const CaseKey> left, bool is_first_process);
  /// Removes the folder of this case's problem.
  void close(const CaseKey& key);
  void close_all() { open_.clear(); }

 private:
  [[nodiscard]] bool is_open(const CaseKey& baseline) const;
  void open_next(std::span<const CaseKey> left, bool is_first_process);

  const RunOptions& options_;
  std::list<Problem> open_;
};

}  // namespace reprise
