// Has Nsight Systems or Nsight Compute record a run of this program, and reads the counters in a report.
#pragma once

#include "cli/command.hpp"
#include "harness/profile/profile.hpp"

namespace reprise::cli {

struct Profiler {
  std::string tool;   ///< "nsys" or "ncu".
  Arguments options;  ///< The user's options for the tool. Each replaces ours of the same name.

  /// Adds the tool's ending to `name` if it lacks it. Throws InputError if the file is not this command's to
  /// replace.
  [[nodiscard]] Path claim_report(std::string name, bool is_our_choice, Outputs& outputs) const;

  /// Runs this program with `arguments` under the tool, and returns the exit status, which is not 0 if there
  /// is no report. With a `request`, the arguments are those of `profile`, and only its runs are captured.
  /// Throws as run_nsight() does.
  [[nodiscard]] int run(const ProfileRequest* request, const Arguments& arguments, const Path& report) const;
};

/// Has ncu print one of its reports, which needs no GPU. Throws InputError.
CaseCounters read_counters(const Path& report);

}  // namespace reprise::cli
