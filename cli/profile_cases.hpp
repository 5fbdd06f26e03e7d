// Which cases `profile` is asked for, and how each is named and passed on to a profiler's child.
#pragma once

#include "cli/command.hpp"
#include "harness/run/plan.hpp"

namespace reprise::cli {

struct ProfiledCase {
  CaseKey key;
  std::string label;   ///< Its variant, and the value of a setting in which two cases differ.
  Arguments settings;  ///< A --set for each of the user's settings that this variant has.
};

/// The selection names one workload, and its variants exactly. The result is one case, or two that differ in
/// their variant or in one setting. Of a size with several problems, it takes the largest. Throws InputError.
std::vector<ProfiledCase> cases_to_profile(const Selection& selection, bool allows_two);

}  // namespace reprise::cli
