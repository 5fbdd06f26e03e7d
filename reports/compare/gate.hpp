// Decides whether a comparison should fail a build.
#pragma once

#include "reports/compare/comparison.hpp"

namespace reprise {

struct GateOutcome {
  std::optional<double> percent;      ///< The slowdown that is allowed, if there is a limit.
  std::vector<std::string> failures;  ///< A sentence for each.
  /// What a pass does not cover: cases that were not compared, and times too noisy to show the limit.
  std::vector<std::string> caveats;
};

/// A case that failed on any machine is always a failure. With `percent`, so is a total or a stage whose
/// whole interval is over that much slower than on the first machine, and a run that could not have shown
/// one: it did not finish, skipped a case that the first has timed, or has nothing to compare.
GateOutcome apply_gate(const std::vector<Machine>& machines, const Comparison& comparison,
                       std::optional<double> percent);

}  // namespace reprise
