#pragma once

#include <string>
#include <vector>

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

struct Diagnosis {
  bool poor_fit = false;
  bool is_wild = false;                ///< The stars do not hold the kernel, so a lower order may do better.
  bool has_curved_background = false;  ///< The difference's sky departs from 0 by a good part of its noise.
  double misfit =
      0;  ///< How far all stars together stand out of the difference's noise. It is 0 if none does.
  std::vector<std::string> warnings;
};

/// Looks for what makes a finished subtraction misleading. The fit is judged on the survey's stars, whether
/// it used them or not, and against the measured scatter, so that a wrong gain cannot hide a poor one. Throws
/// UnlikeImages if the fit explains nothing.
Diagnosis diagnose(const Pair& pair, const Survey& survey, const Difference& output);

/// The same for a solution that was given and not fitted. It may be meant for images with no stars, so
/// nothing is refused.
Diagnosis diagnose_given_solution(const Pair& pair, const Survey& survey, const Difference& output);

/// A warning if the noise image is far from the scatter of the difference, or else nothing.
std::string why_noise_misleads(const Summary& summary);

/// Where the stars leave the kernel undetermined, so that rounding decides the answer; empty if they do not.
std::string why_kernel_is_wild(const Pair& pair, const Difference& output);

}  // namespace reprise::subtraction
