#include "variants/subtraction/engine/sky_scatter.hpp"

#include <algorithm>

#include "variants/subtraction/engine/residuals.hpp"

namespace reprise::subtraction {

void restate_scatter_of_counted_sky(const Pair& pair, const Survey& survey, Difference& output) {
  if (!survey.has_counted_sky()) return;
  const Image<float>& image = output.difference;
  // What the kernel leaves around bright stars is no part of the sky's scatter.
  const Side convolved = output.summary.convolved();
  const double sum = output.summary.kernel_sum;
  const double limit =
      6 * std::hypot(survey.sky[opposite(convolved)].noise(), sum * survey.sky[convolved].noise()) *
      scale_of_matched(pair, output);
  Moments differences;
  Moments noises;
  for (std::size_t i = 0; i < image.pixels.size(); i += (image.pixels.size() / 100000) | 1U) {
    const Point at{static_cast<int>(i % image.width), static_cast<int>(i / image.width)};
    const auto is_sky = [&](Side side) {
      const Image<float>& input = pair.exposures[side].image;
      const SkyMap& sky = survey.sky[side];
      const float level = sky.level(at.x, at.y);
      return input.pixels[i] < level + 8 * sky.noise() && is_between_stars(input, sky, level, at);
    };
    if (output.mask.pixels[i] != 0 || std::abs(image.pixels[i]) > limit || !is_sky(Science) ||
        !is_sky(Template))
      continue;
    differences.add(output.difference.pixels[i]);
    noises.add(output.noise.pixels[i]);
  }
  if (differences.count < 100) return;
  PerStatistic<Clipped>& clipped = output.summary.image.clipped;
  clipped.difference.mean = differences.sum / differences.count;
  clipped.difference.deviation = std::sqrt(differences.squares / differences.count);
  clipped.difference.count = differences.count;
  clipped.noise.mean = std::sqrt(noises.squares / noises.count);
}

}  // namespace reprise::subtraction
