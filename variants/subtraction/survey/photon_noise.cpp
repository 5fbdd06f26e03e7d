#include "variants/subtraction/survey/photon_noise.hpp"

#include <algorithm>
#include <numbers>
#include <ranges>

#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {

std::vector<Point> quiet_places(const Image<float>& image, const std::function<bool(std::size_t)>& is_good) {
  constexpr int inset = 7;
  const std::size_t width = std::max(image.width - 2 * inset, 0);
  const std::size_t count = width * std::max(image.height - 2 * inset, 0);
  std::vector<std::pair<float, Point>> places;
  for (std::size_t k = 0; k < count; k += (count / 3000) | 1U) {
    const Point at{inset + static_cast<int>(k % width), inset + static_cast<int>(k / width)};
    // No filter has these pixels, so choosing by them does not bias its noise.
    float light = 0;
    for (const Point step : {Point{4, 2}, Point{-2, 4}, Point{-4, -2}, Point{2, -4}})
      light += image.at(at.x + step.x, at.y + step.y);
    if (is_finite(light) && is_good(static_cast<std::size_t>(at.y) * image.width + at.x))
      places.emplace_back(light, at);
  }
  std::ranges::stable_sort(places, {}, &std::pair<float, Point>::first);
  std::vector<Point> darkest(places.size() / 3);
  for (std::size_t k = 0; k < darkest.size(); ++k) darkest[k] = places[k].second;
  return darkest;
}

double scatter_at(const std::vector<Point>& places, const std::function<double(Point)>& value) {
  std::vector<double> sizes;
  for (const Point at : places) {
    if (const double size = std::abs(value(at)); std::isfinite(size)) sizes.push_back(size);
  }
  if (sizes.size() < 50) return 0;
  const double limit = 3 * quantile(sizes, 0.85);
  Moments kept;
  for (const double size : sizes) {
    if (size <= limit) kept.add(size);
  }
  return std::sqrt(kept.squares / kept.count);
}

float scatter_around(const Image<float>& image, Point at, int reach) {
  std::vector<double> steps{0};
  for (int y = std::max(at.y - reach, 0); y <= std::min(at.y + reach, image.height - 1); ++y) {
    for (int x = std::max(at.x - reach, 2); x <= std::min(at.x + reach, image.width - 2); ++x) {
      const float bend = image.at(x - 1, y) - 2 * image.at(x, y) + image.at(x + 1, y);
      if (is_finite(bend)) steps.push_back(std::abs(bend));
    }
  }
  return static_cast<float>(quantile(steps, 0.4) / 1.28);
}

double pixel_scatter_at(const std::vector<Point>& places, const Image<float>& image) {
  const auto step = [&](Point at) { return image.at(at.x - 2, at.y) - image.at(at.x + 2, at.y); };
  return scatter_at(places, step) / std::numbers::sqrt2;
}

// A fourth difference along both axes leaves little of a faint star but its noise.
double variance_per_light(const Exposure& exposure, const Survey& survey, Side side) {
  const Image<float>& image = exposure.image;
  constexpr double median_of_chi_squared = 0.4549;
  const SkyMap& sky = survey.sky[side];
  const auto twist = [&](Point at) {
    constexpr std::array<float, 5> taps{1, -4, 6, -4, 1};
    float sum = 0;
    for (int k = 0; k < 25; ++k)
      sum += taps[k % 5] * taps[k / 5] * image.at(at.x + k % 5 - 2, at.y + k / 5 - 2);
    return sum / 70;
  };
  // Resampling leaves less noise at the scale of one pixel.
  const std::vector<Point> places =
      quiet_places(image, [plane = exposure.plane()](std::size_t i) { return plane.flags(i) == 0; });
  for (const Point at : places) prefetch_square(image, at, 2);
  const double of_pixel = pixel_scatter_at(places, image);
  const double kept = of_pixel > 0 ? std::clamp(scatter_at(places, twist) / of_pixel, 0.2, 1.0) : 1;
  std::vector<double> slopes;
  for (const StarPair& both : std::views::reverse(survey.common)) {
    if (slopes.size() > (both[side].peak < 100 ? 5000 : 200)) break;
    const Point centre = both[side].pixel();
    const int reach = static_cast<int>(both[side].width);
    const float level = sky.level(centre.x, centre.y);
    prefetch_square(image, centre, reach + 2);
    for (int y = std::max(centre.y - reach, 2); y <= std::min(centre.y + reach, image.height - 3); ++y) {
      for (int x = std::max(centre.x - reach, 2); x <= std::min(centre.x + reach, image.width - 3); ++x) {
        const float light =
            (image.at(x - 1, y) + image.at(x + 1, y) + image.at(x, y - 1) + image.at(x, y + 1)) / 4 - level;
        const double seen = std::pow(twist({x, y}) / kept, 2);
        if (light > 4 * sky.noise() && light < 100 * sky.noise() && std::isfinite(seen))
          slopes.push_back((seen / median_of_chi_squared - std::pow(sky.scatter(), 2)) / light);
      }
    }
  }
  if (slopes.size() < 30) return sky.noise();
  // A photon far above the sky's noise would have been counted.
  return std::clamp(quantile(slopes, 0.5 + 1.5 / std::sqrt(slopes.size())), 0.0, 5.0 * sky.noise());
}

HostArray<float> noise_from_light(const Image<float>& image, double level, double scatter, double per_light) {
  const double of_sky = scatter * scatter;
  HostArray<float> noise(image.pixels.size());
#pragma omp parallel for
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double light = std::abs(image.pixels[i]) < beyond_any_light ? image.pixels[i] - level : 0;
    noise[i] = static_cast<float>(std::sqrt(std::max(of_sky + light * per_light, of_sky / 20)));
  }
  return noise;
}

HostArray<float> noise_from_stars(const Exposure& exposure, const Survey& survey, Side side) {
  const bool is_modelled = exposure.noise.empty() || survey.sky[side].is_counted();
  if (exposure.detector.lower >= 0 || !is_modelled) return {};
  const double per_light = variance_per_light(exposure, survey, side);
  if (per_light * exposure.detector.gain < 2) return {};
  const SkyStatistics sky = measure_sky_statistics(exposure);
  return noise_from_light(exposure.image, sky.level, sky.noise, per_light);
}

}  // namespace reprise::subtraction
