#include "variants/subtraction/survey/counting.hpp"

#include <algorithm>

#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

EvenSample sample_of(const ImageView& image) { return {image, 2, 20000}; }

// Choosing pixels by their surroundings avoids the stars, and does not bias their own noise.
std::vector<SurroundedPixel> pixels_in_dark_places(const Exposure& exposure) {
  const EvenSample sample = sample_of(exposure.view());
  std::vector<SurroundedPixel> pixels =
      exposure.workspace.map(sample.size(), ReadSurroundedPixel{exposure.view(), sample});
  std::erase_if(pixels, [](const SurroundedPixel& pixel) { return std::isnan(pixel.value); });
  if (pixels.empty()) return pixels;
  const auto place = pixels.begin() + std::ssize(pixels) / 3;
  std::ranges::nth_element(pixels, place, {}, &SurroundedPixel::around);
  std::erase_if(pixels,
                [limit = place->around](const SurroundedPixel& pixel) { return pixel.around > limit; });
  return pixels;
}

// Many hot pixels skew a bright sky too. They stand clear of its noise and have all sizes, while photons that
// stand clear of the read noise have one.
bool are_hot_pixels(std::vector<double> values, double level, double noise) {
  std::erase_if(values, [&](double value) { return value <= level + 4 * noise; });
  return noise > 0 && level > 5 * noise && values.size() >= 20 &&
         quantile(values, 0.75) - level > 1.6 * (quantile(values, 0.25) - level);
}

// Whether faint starlight has the shot noise of photons of this value. Beside hot pixels it has far less.
bool has_shot_noise(const Exposure& exposure, double level, double noise, double photon) {
  constexpr double median_of_chi_squared = 0.4549;
  std::vector<double> ratios;  // Of the variance that is seen to that of photons.
  const std::vector<Point> points = sample_of(exposure.view()).points();
  const Cutouts cutouts(exposure.workspace, exposure.view().bare(), points, 1);
  for (std::size_t k = 0; k < points.size(); ++k) {
    const ImageView image = cutouts[k];
    int lit = 0;
    double light = 0;
    double twist = 4 * (image.at(points[k]) - level);  // A second difference along both axes.
    for (const Point step : compass()) {
      const double value = image.at(moved(points[k], step)) - level;
      lit += value > photon / 2 ? 1 : 0;
      light += value / 8;
      twist += step.x * step.y == 0 ? -2 * value : value;
    }
    if (lit >= 4 && light > 0 && light < 3 * photon && std::isfinite(twist))
      ratios.push_back((twist * twist / 36 / median_of_chi_squared - noise * noise) / (photon * light));
  }
  // Choosing pixels by their counts hides up to two thirds of the variance.
  return ratios.size() >= 10 && quantile(ratios, 0.5) > 0.15;
}

// The value of photons that are rare and stand clear of the read noise, or 0. They hardly skew the sky.
double rare_photon(const Exposure& exposure, std::vector<double> values, double level, double noise) {
  const std::size_t all = values.size();
  std::erase_if(values, [&](double value) { return value <= level + 3.5 * noise; });
  if (noise == 0 || values.size() < std::max<std::size_t>(all / 800, 5) || values.size() > all / 20) return 0;
  const double photon = quantile(values, 0.5) - level;
  const bool have_one_size = quantile(values, 0.75) - level < 1.6 * (quantile(values, 0.25) - level);
  return have_one_size && has_shot_noise(exposure, level, noise, photon) ? photon : 0;
}

}  // namespace

std::optional<SkyStatistics> measure_counted_sky(const Exposure& exposure, const SkyStatistics& usual) {
  const std::vector<SurroundedPixel> pixels = pixels_in_dark_places(exposure);
  if (pixels.size() < 200) return std::nullopt;
  std::vector<double> values(pixels.size());
  std::ranges::transform(pixels, values.begin(), &SurroundedPixel::value);
  const double low = quantile(values, 0.02);
  const double median = quantile(values, 0.5);
  const double high = quantile(values, 0.98);
  const double read_noise = (median - low) / 2;
  const double rare = rare_photon(exposure, values, median, read_noise);
  if (rare == 0 && (high - median < 1.4 * (median - low) || are_hot_pixels(values, median, read_noise)))
    return std::nullopt;

  // Hot pixels are left out. They are far above the few photons that a pixel of the sky can hold.
  std::erase_if(values, [&](double value) { return value <= high; });
  const double photon = high > median ? high - median : (values.empty() ? 0 : quantile(values, 0.5) - median);
  const double limit = std::max({5 * photon, 5 * usual.noise, 3 * rare});
  Moments own;
  Moments around;
  double cubes = 0;
  for (const SurroundedPixel& pixel : pixels) {
    if (std::abs(pixel.value - median) > limit) continue;
    own.add(pixel.value - median);
    around.add(pixel.around - median);
    cubes += std::pow(pixel.value - median, 3);
  }
  const auto variance_of = [](const Moments& sums) {
    return sums.squares / sums.count - std::pow(sums.sum / sums.count, 2);
  };
  const double mean = own.sum / own.count;
  const double variance = variance_of(own);
  // Smooth light is skewed too, but its pixels vary together with their surroundings.
  if (variance <= 3 * variance_of(around)) return std::nullopt;
  // Poisson noise has a third cumulant of one photon's value times the second.
  // Read noise lowers the result, but a photon must never stand out by more than 3.
  const double grain = std::max((cubes / own.count - mean * mean * mean) / variance - 3 * mean, rare / 3);
  const double noise = std::sqrt(variance);
  if (grain < 0.5 * noise) return std::nullopt;
  return SkyStatistics{median + mean, std::max(usual.spread, noise), noise, grain};
}

double chance_of_no_photon(const Exposure& exposure) {
  std::vector<double> steps;
  std::vector<double> heights;  // Of pixels, above surroundings that all have one value.
  const EvenSample sample = sample_of(exposure.view());
  for (const auto [height, stands_on_flat] :
       exposure.workspace.map(sample.size(), ReadPixelStep{exposure.view(), sample})) {
    if (!is_finite(height)) continue;
    if (height != 0) steps.push_back(std::abs(height));
    if (stands_on_flat) heights.push_back(height);
  }
  if (steps.empty()) return 0;
  const double most = 1.5 * quantile(steps, 0.5);
  const auto photons = std::ranges::count_if(heights, [&](double step) { return step > 0 && step < most; });
  const auto dips = std::ranges::count_if(heights, [](double step) { return step < 0; });
  if (photons < 3 + 10 * dips) return 0;
  return 1 - static_cast<double>(photons) / static_cast<double>(heights.size());
}

}  // namespace reprise::subtraction
