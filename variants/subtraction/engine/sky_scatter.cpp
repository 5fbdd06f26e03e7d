#include "variants/subtraction/engine/sky_scatter.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/passes/noise_calibration.hpp"

namespace reprise::subtraction {

void restate_scatter_of_counted_sky(const Pair& pair, const Survey& survey, Difference& output) {
  if (!survey.has_counted_sky()) return;
  const Side convolved = output.summary.convolved();
  const double sum = output.summary.kernel_sum;
  const double limit =
      6 * std::hypot(survey.sky[opposite(convolved)].noise(), sum * survey.sky[convolved].noise()) *
      scale_of_matched(pair, output);
  Moments differences;
  Moments noises;
  const ReadDifferenceOnSky read{output.view(),
                                 {pair.exposures[Template].view(), pair.exposures[Science].view()},
                                 {survey.sky[Template].view(), survey.sky[Science].view()},
                                 {output.view(), 0, 100000},
                                 limit};
  for (const auto [difference, noise] : output.workspace.map(read.sample.size(), read)) {
    if (std::isnan(difference)) continue;
    differences.add(difference);
    noises.add(noise);
  }
  if (differences.count < 100) return;
  PerStatistic<Clipped>& clipped = output.summary.image.clipped;
  clipped.difference.mean = differences.sum / differences.count;
  clipped.difference.deviation = std::sqrt(differences.squares / differences.count);
  clipped.difference.count = differences.count;
  clipped.noise.mean = std::sqrt(noises.squares / noises.count);
}

}  // namespace reprise::subtraction
