#include "variants/subtraction/engine/residuals.hpp"

#include <algorithm>

namespace reprise::subtraction {

MatchedDifference matched_difference(const Pair& pair, const Survey& survey, const Difference& output) {
  const Side matched = opposite(output.summary.convolved());
  return {output.view(), pair.exposures[matched].view(), survey.sky[matched].view(),
          scale_of_matched(pair, output)};
}

double core_radius(const Survey& survey) {
  return std::clamp(1.5 * std::ranges::max(survey.seeing), 5.0, 60.0);
}

AnswersOnDemand<MeasureResidual> residuals_of(const Pair& pair, const Survey& survey,
                                              const Difference& output, std::vector<Star> stars,
                                              double radius) {
  const Summary& summary = output.summary;
  const SkyMap& matched = survey.sky[opposite(summary.convolved())];
  const SkyMap& convolved = survey.sky[summary.convolved()];
  const MatchedDifference images = matched_difference(pair, survey, output);
  // The kernel hides the convolved image's noise from single pixels, but not from a sum of many.
  const double summed_scatter =
      images.scale * std::hypot(matched.scatter(), summary.kernel_sum * convolved.scatter());
  return {
      output.workspace, std::move(stars),
      MeasureResidual{
          .images = images,
          .radius = radius,
          .core = core_radius(survey) / 2,
          // In a crowded field, the scatter of a poor difference is that of the stars, and would excuse them.
          .scatter = std::min(summary.image.clipped.difference.deviation, summed_scatter),
          .summed_scatter = summed_scatter,
          .predicted = std::max(summary.image.clipped.noise.mean, 1e-30),
          .photon = images.scale * (matched.grain() + summary.kernel_sum * convolved.grain())}};
}

}  // namespace reprise::subtraction
