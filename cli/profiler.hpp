// Starting Nsight Systems or Nsight Compute on a run of this program.
#pragma once

#include "cli/command.hpp"
#include "harness/profile.hpp"

namespace reprise::cli {

struct Profiler {
  std::string tool;   ///< "nsys" or "ncu".
  std::string out;    ///< The report, with or without its ending; may be empty.
  Arguments options;  ///< The user's, which replace ours of the same name.

  /// Runs `program` under the tool, and returns the exit status. Throws InputError if the tool is not
  /// installed, once it has printed the command.
  [[nodiscard]] int run(const ProfileRequest& request, const Arguments& program) const;
};

}  // namespace reprise::cli
