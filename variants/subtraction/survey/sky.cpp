#include "variants/subtraction/survey/sky.hpp"

#include <algorithm>

#include "variants/subtraction/survey/counting.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr int mesh_side = 128;

// A clipped root mean square. Unlike a median, it is right for whole numbers with little noise.
double robust_scatter(const std::vector<double>& magnitudes) {
  double limit = 4 * 1.4826 * quantile(magnitudes, 0.5);
  if (limit == 0) limit = quantile(magnitudes, 0.99);
  Moments kept;
  for (const double magnitude : magnitudes) {
    if (magnitude <= limit) kept.add(magnitude);
  }
  return std::sqrt(kept.squares / kept.count);
}

// The median of a few photons is a whole number of them, and most often 0.
double level_of(const std::vector<double>& values, const SkyStatistics& sky) {
  const double median = quantile(values, 0.5);
  if (sky.grain == 0) return median;
  Moments kept;
  for (const double value : values) {
    if (std::abs(value - median) < 2.5 * std::max(sky.grain, 1.5 * sky.noise)) kept.add(value);
  }
  return kept.sum / kept.count;
}

}  // namespace

SkyStatistics measure_sky_statistics(const Exposure& exposure) {
  // A second difference removes gradients. Its pixels lie apart, because resampling correlates neighbours.
  constexpr std::size_t lag = 3;
  const HostArray<float>& pixels = exposure.image.pixels;
  const auto is_light = [&](std::size_t i) {
    return std::abs(pixels[i]) < beyond_any_light && (exposure.mask.empty() || exposure.mask[i] == 0);
  };
  std::vector<double> values;
  std::vector<std::pair<double, double>> triples;  // The sum of three pixels, and their second difference.
  const std::size_t stride = (pixels.size() / 20000) | 1U;
  for (std::size_t i = lag; i + lag < pixels.size(); i += stride) {
    prefetch_lines(&pixels[std::min(i + 32 * stride, pixels.size() - 1)], 1);
    if (!is_light(i)) continue;
    values.push_back(pixels[i]);
    if (!is_light(i - lag) || !is_light(i + lag)) continue;
    const double outer = double{pixels[i - lag]} + pixels[i + lag];
    triples.emplace_back(outer + pixels[i], std::abs(outer - 2.0 * pixels[i]));
  }
  if (triples.empty()) return {};
  // The darker half is free of stars. Noise in the sum is independent of that in the difference, so choosing
  // by the sum does not bias the result.
  const auto middle = triples.begin() + (std::ssize(triples) + 1) / 2;
  std::ranges::nth_element(triples, middle, {}, &std::pair<double, double>::first);
  std::vector<double> differences;
  std::transform(triples.begin(), middle, std::back_inserter(differences),
                 [](auto triple) { return triple.second; });
  const SkyStatistics usual{.level = quantile(values, 0.5),
                            .spread = (quantile(values, 0.75) - quantile(values, 0.25)) / 1.35,
                            .noise = robust_scatter(differences) / std::sqrt(6.0)};
  return measure_counted_sky(exposure, usual).value_or(usual);
}

SkyMap::SkyMap(const Exposure& exposure)
    : mesh_(std::max(exposure.image.width / mesh_side, 1), std::max(exposure.image.height / mesh_side, 1)),
      cells_per_column_(static_cast<float>(mesh_.width) / static_cast<float>(exposure.image.width)),
      cells_per_row_(static_cast<float>(mesh_.height) / static_cast<float>(exposure.image.height)) {
  const Image<float>& image = exposure.image;
  const Plane plane = exposure.plane();
  const SkyStatistics whole = measure_sky_statistics(exposure);
  grain_ = static_cast<float>(whole.grain);
  scatter_ = static_cast<float>(std::max({whole.noise, 1e-6 * std::abs(whole.level), 1e-6}));
  has_noise_ = whole.noise > 1e-5 * std::abs(whole.level);
#pragma omp parallel for
  for (int j = 0; j < mesh_.height; ++j) {
    constexpr int step = 5;
    std::vector<std::vector<double>> values(mesh_.width);
    for (int y = j * image.height / mesh_.height; y < (j + 1) * image.height / mesh_.height; y += step) {
      const std::size_t first = static_cast<std::size_t>(y) * image.width;
      const bool any_bad = plane.any_bad(first, image.width);
      for (int i = 0; i < mesh_.width; ++i) {
        const int left = i * image.width / mesh_.width;
        const int right = (i + 1) * image.width / mesh_.width;
        prefetch_lines(row_below(image, y, step) + left, right - left);
        for (int x = left; x < right; x += step) {
          if (!any_bad || plane.flags(first + x) == 0) values[i].push_back(plane.pixels[first + x]);
        }
      }
    }
    for (int i = 0; i < mesh_.width; ++i)
      mesh_.at(i, j) = static_cast<float>(values[i].size() < 20 ? whole.level : level_of(values[i], whole));
  }
}

float SkyMap::level(int x, int y) const {
  const auto locate = [](int pixel, float cells_per_pixel, int cells) {
    const float place =
        std::clamp(static_cast<float>(pixel) * cells_per_pixel - 0.5F, 0.0F, static_cast<float>(cells - 1));
    const int first = static_cast<int>(place);
    return std::tuple(first, std::min(first + 1, cells - 1), place - static_cast<float>(first));
  };
  const auto [left, right, across] = locate(x, cells_per_column_, mesh_.width);
  const auto [top, bottom, down] = locate(y, cells_per_row_, mesh_.height);
  return std::lerp(std::lerp(mesh_.at(left, top), mesh_.at(right, top), across),
                   std::lerp(mesh_.at(left, bottom), mesh_.at(right, bottom), across), down);
}

}  // namespace reprise::subtraction
