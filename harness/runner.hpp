#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/results/result_file.hpp"

namespace reprise {

struct RunOptions {
  Path out;
  bool resume = false;  ///< Keep the cases that `out` already has.
  int samples = 0;      ///< For each launch; 0 leaves the number to the sampler.
  int launches = 1;
  /// The samples that a case needs from all its launches together, or 0. `samples` overrides it.
  std::function<int(const CaseKey&)> replicates = [](const CaseKey&) { return 0; };
  /// If set, a case has one launch at first, unless it has replicates. It gets the others if this then names
  /// it. Every problem's files are kept until that time.
  std::function<std::vector<CaseKey>(const Result&)> worth_pooling;
  /// How many problems have the baseline's untimed answers made at once. Above 1, each takes two processes.
  int answers_at_once = 1;
  int device = 0;
  double timeout_s = 600;  ///< For each launch.
  double sustain_s = 0;    ///< Above 0, each passed case then loads the whole node for this long.
  bool energy = true;      ///< Each case is run for a further while, where there is a counter.
  bool previews = false;   ///< With the first passed case of each workload.
  std::string label;       ///< The machine's name in the result, in place of its host name.
  std::vector<std::string> command;
};

struct Progress {
  std::function<void(const Result& kept)> resumed;
  std::function<void(std::size_t done, const CaseKey& next)> starting;
  std::function<void(std::size_t done, const Case& latest)> finished;
  std::function<void(std::size_t done, std::size_t of, const Case& latest)> pooled;
};

/// Runs each case in child processes, and rewrites `options.out` after each. Throws InputError, with the
/// finished cases kept, and Interrupted.
Result run_cases(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress);

}  // namespace reprise
