// This folder holds the checks that decide whether a case's time can be believed; docs/method.md describes
// them. Each returns the reason why it cannot, or an empty string. Noise can make any single run look
// suspicious, so a check that rests on times runs the variant again, and reports only what persists.
#pragma once

#include <functional>
#include <vector>

#include "harness/device/stages.hpp"
#include "harness/results/case.hpp"

namespace reprise {

/// What was observed of one run.
struct RunRecord {
  double total_s = 0;
  std::vector<StageTime> stages;
  int spans = 0;            ///< How many scopes the stages consist of.
  double cpu_s = 0;         ///< The CPU time of all the process's threads.
  double others_cpu_s = 0;  ///< The part of it that other threads than the caller of run() took.

  /// A stage that the run lacks took no time.
  [[nodiscard]] double seconds_in(const std::vector<std::string>& names) const;
  [[nodiscard]] bool has_stage(const std::string& name) const;
  /// Agrees with Case::work_s().
  [[nodiscard]] RunTime time_for(const Work& work) const;
};

/// Calls `run`, which opens its scopes on `stages`, between readings of the clocks. `stopped` is called as
/// soon as the wall clock has been read for the second time.
RunRecord record_run(
    Stages& stages, const std::function<void()>& run, const std::function<void()>& stopped = [] {});

/// Gives a case the total and the stages of one process's samples.
void summarise_runs(const std::vector<RunRecord>& samples, Case& record);

}  // namespace reprise
