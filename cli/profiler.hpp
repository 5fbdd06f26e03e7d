// Starts Nsight Systems or Nsight Compute on a run of this program.
#pragma once

#include "cli/command.hpp"
#include "harness/profile/profile.hpp"

namespace reprise::cli {

struct Profiler {
  std::string tool;   ///< "nsys" or "ncu".
  std::string out;    ///< The report, with or without its ending; may be empty.
  Arguments options;  ///< The user's options for the tool. Each replaces ours of the same name.

  /// Runs `program` under the tool, and returns the exit status. If the tool is not installed, it prints
  /// the command and throws InputError.
  [[nodiscard]] int run(const ProfileRequest& request, const Arguments& program, Outputs& outputs) const;
};

}  // namespace reprise::cli
