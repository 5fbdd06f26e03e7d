// What a subtraction leaves of single stars.
#pragma once

#include "variants/subtraction/passes/residuals.hpp"
#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// The factor from the units of the image that was not convolved to those of the difference.
inline double scale_of_matched(const Pair& pair, const Difference& output) {
  return pair.options.units == output.summary.convolved() ? 1 / output.summary.kernel_sum : 1;
}

MatchedDifference matched_difference(const Pair& pair, const Survey& survey, const Difference& output);

/// An aperture that holds the core of a star, where a residual is easiest to see.
double core_radius(const Survey& survey);

/// Measures stars of the image that was not convolved, within `radius` pixels.
AnswersOnDemand<MeasureResidual> residuals_of(const Pair& pair, const Survey& survey,
                                              const Difference& output, std::vector<Star> stars,
                                              double radius);

}  // namespace reprise::subtraction
