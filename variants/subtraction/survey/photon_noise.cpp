#include "variants/subtraction/survey/photon_noise.hpp"

#include <algorithm>
#include <numbers>

#include "variants/subtraction/passes/photon_noise.hpp"
#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {

double clipped_scatter(const std::vector<double>& values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::isfinite(value)) sizes.push_back(std::abs(value));
  }
  if (sizes.size() < 50) return 0;
  const double limit = 3 * quantile(sizes, 0.85);
  Moments kept;
  for (const double size : sizes) {
    if (size <= limit) kept.add(size);
  }
  return std::sqrt(kept.squares / kept.count);
}

QuietPlaces::QuietPlaces(const Workspace& workspace, const ImageView& image) {
  const EvenSample sample(image, 7, 3000);
  const std::vector<float> lights = workspace.map(sample.size(), LightNearby{image, sample});
  std::vector<std::pair<float, std::size_t>> ranked;
  for (std::size_t k = 0; k < lights.size(); ++k) {
    if (is_finite(lights[k])) ranked.emplace_back(lights[k], k);
  }
  std::ranges::sort(ranked);
  for (std::size_t k = 0; k < ranked.size() / 3; ++k) points.push_back(sample[ranked[k].second]);
  std::vector<double> steps;
  std::vector<double> twists;
  for (const Roughness& roughness : workspace.map(points, MeasureRoughness{image})) {
    steps.push_back(roughness.step);
    twists.push_back(roughness.twist);
  }
  pixel_scatter = clipped_scatter(steps) / std::numbers::sqrt2;
  twist_scatter = clipped_scatter(twists);
}

double variance_per_light(const Exposure& exposure, const Survey& survey, Side side) {
  constexpr double median_of_chi_squared = 0.4549;
  const ImageView whole = exposure.view();
  const SkyMap& sky = survey.sky[side];
  // Resampling leaves less noise at the scale of one pixel.
  const QuietPlaces quiet(exposure.workspace, whole);
  const double kept =
      quiet.pixel_scatter > 0 ? std::clamp(quiet.twist_scatter / quiet.pixel_scatter, 0.2, 1.0) : 1;
  const std::vector<Star> stars = survey.common_in(side);
  const auto reach_of = [](const Star& star) { return static_cast<int>(star.width); };
  std::vector<Rectangle> areas(stars.size());
  std::ranges::transform(stars, areas.begin(),
                         [&](const Star& star) { return whole.around(star.pixel(), reach_of(star) + 2); });
  const Cutouts cutouts(exposure.workspace, whole.bare(), areas);
  std::vector<double> slopes;
  for (std::size_t k = stars.size(); k-- > 0;) {
    if (slopes.size() > (stars[k].peak < 100 ? 5000 : 200)) break;
    const ImageView image = cutouts[k];
    const Point centre = stars[k].pixel();
    const float level = sky.level(centre);
    image.prefetch_around(centre, reach_of(stars[k]) + 2);
    for_each_point(image.around(centre, reach_of(stars[k]), 2), [&](Point at) {
      const auto [x, y] = at;
      const float light =
          (image.at(x - 1, y) + image.at(x + 1, y) + image.at(x, y - 1) + image.at(x, y + 1)) / 4 - level;
      const bool is_faint_starlight = light > 4 * sky.noise() && light < 100 * sky.noise();
      if (!is_faint_starlight) return;
      if (const double seen = squared(twist_at(image, at) / kept); std::isfinite(seen))
        slopes.push_back((seen / median_of_chi_squared - squared(sky.scatter())) / light);
    });
  }
  if (slopes.size() < 30) return sky.noise();
  // A photon far above the sky's noise would have been counted.
  return std::clamp(quantile(slopes, 0.5 + 1.5 / std::sqrt(slopes.size())), 0.0, 5.0 * sky.noise());
}

PlacedArray<float> noise_from_light(const Exposure& exposure, const SkyStatistics& sky, double per_light) {
  const ImageView image = exposure.view();
  PlacedArray<float> noise = exposure.workspace.allocate<float>(image.size());
  exposure.workspace.each(image.size(), NoiseFromLight{image.plane.pixels, sky.level, squared(sky.noise),
                                                       per_light, noise.data()});
  return noise;
}

std::optional<PlacedArray<float>> noise_from_stars(const Exposure& exposure, const Survey& survey,
                                                   Side side) {
  const bool is_modelled = !exposure.has_noise() || survey.sky[side].is_counted();
  if (exposure.detector.lower >= 0 || !is_modelled) return std::nullopt;
  const double per_light = variance_per_light(exposure, survey, side);
  if (per_light * exposure.detector.gain < 2) return std::nullopt;
  return noise_from_light(exposure, measure_sky_statistics(exposure), per_light);
}

}  // namespace reprise::subtraction
