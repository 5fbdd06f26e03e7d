#pragma once

#include <string>
#include <vector>

#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

struct Diagnosis {
  bool poor_fit = false;
  std::vector<std::string> warnings;
};

/// Looks for what makes a finished subtraction misleading. The fit is judged against the stars themselves and
/// the measured scatter, so that a wrong gain cannot hide a poor one.
Diagnosis diagnose(const Pair& pair, const Difference& output);

/// Where the stars leave the kernel undetermined, so that rounding decides the answer; empty if they do not.
std::string why_kernel_is_wild(const Pair& pair, const Difference& output);

}  // namespace reprise::subtraction
