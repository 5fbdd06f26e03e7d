#include "variants/subtraction/survey/repair.hpp"

#include <algorithm>
#include <optional>

#include "variants/subtraction/survey/stars.hpp"

namespace reprise::subtraction {
namespace {

constexpr std::array<Point, 4> pixel_axes{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};

// Estimates a pixel from the good ones within two steps of it.
class Interpolator {
 public:
  Interpolator(const Image<float>& image, const Plane& plane, const SkyMap& sky)
      : image_(image), plane_(plane), sky_(sky) {}

  struct Estimate {
    float value = 0;
    float variance = 0;
    bool is_sure = false;
  };

  /// Empty if no pixel near it is good.
  [[nodiscard]] std::optional<Estimate> estimate(Point at) const {
    Moments values;
    Moments variances;
    for (int y = at.y - 2; y <= at.y + 2; ++y) {
      for (int x = at.x - 2; x <= at.x + 2; ++x) {
        if (!is_good({x, y})) continue;
        values.add(image_.at(x, y));
        variances.add(plane_.variance(index({x, y})));
      }
    }
    if (values.count == 0) return std::nullopt;
    const double mean = values.sum / values.count;
    const double variance = variances.sum / variances.count;
    const double noise = std::max<double>(std::sqrt(variance), sky_.noise());
    Estimate result{static_cast<float>(mean), static_cast<float>(variance)};
    result.is_sure = values.count >= 12 && values.squares / values.count - mean * mean < 3 * noise * noise;
    if (result.is_sure) return result;

    // A cubic through four pixels errs by a part of what it adds to the straight line through two.
    Moments cubics;
    double most_bend = 0;
    for (const Point step : pixel_axes) {
      const auto inner = mean_across(at, step, 1);
      const auto outer = mean_across(at, step, 2);
      if (!inner || !outer || (cubics.count > 0 && step.x * step.y != 0)) continue;
      cubics.add(*inner + (*inner - *outer) / 3);
      most_bend = std::max(most_bend, std::abs(*inner - *outer) / 3);
    }
    if (cubics.count > 0)
      result = {static_cast<float>(cubics.sum / cubics.count), result.variance, most_bend < 3 * noise};
    if (const auto on_star = result.is_sure ? std::nullopt : from_logarithms(at))
      result = {*on_star, result.variance, true};
    result.is_sure =
        result.is_sure && result.value > plane_.detector.lower && result.value < plane_.detector.upper;
    return result;
  }

 private:
  // The logarithm of a star is nearly a parabola, so a cubic serves there too if the star is well sampled.
  [[nodiscard]] std::optional<float> from_logarithms(Point at) const {
    constexpr double most_bend = 0.3;  // That of a star 3 pixels wide.
    const double level = sky_.level(at.x, at.y);
    Moments estimates;
    for (const Point step : {pixel_axes[0], pixel_axes[1]}) {
      std::array<double, 2> means{};  // Of the inner pair, and of the outer one.
      for (const int k : {-2, -1, 1, 2}) {
        const Point near{at.x + k * step.x, at.y + k * step.y};
        const double light = is_good(near) ? image_.at(near.x, near.y) - level : 0;
        means[std::abs(k) - 1] += light > 3 * sky_.noise() ? std::log(light) / 2 : NAN;
      }
      const double bend = (means[0] - means[1]) / 3;
      if (std::abs(bend) < most_bend) estimates.add(level + std::exp(means[0] + bend));
    }
    return estimates.count > 0 ? std::optional(static_cast<float>(estimates.sum / estimates.count))
                               : std::nullopt;
  }

  [[nodiscard]] std::size_t index(Point at) const {
    return static_cast<std::size_t>(at.y) * image_.width + at.x;
  }
  [[nodiscard]] bool is_good(Point at) const {
    return at.x >= 0 && at.y >= 0 && at.x < image_.width && at.y < image_.height &&
           plane_.flags(index(at)) == 0;
  }
  [[nodiscard]] std::optional<double> mean_across(Point at, Point step, int count) const {
    const Point ahead{at.x + count * step.x, at.y + count * step.y};
    const Point behind{at.x - count * step.x, at.y - count * step.y};
    if (!is_good(ahead) || !is_good(behind)) return std::nullopt;
    return (double{image_.at(ahead.x, ahead.y)} + image_.at(behind.x, behind.y)) / 2;
  }

  const Image<float>& image_;
  const Plane& plane_;
  const SkyMap& sky_;
};

}  // namespace

// For any sum of Gaussian stars, the mean of two opposite neighbours is at least exp(-step^2 / 2 sigma^2) of
// the pixel between them. The sigma here is well under the stars' own, and at most that of a star 1.9 pixels
// wide, so that a supernova is safe even where the seeing was measured on galaxies.
std::size_t mask_cosmic_rays(Exposure& exposure, const SkyMap& sky, double seeing) {
  const double sigma = std::min(0.6 * seeing / sigmas_in_width, 0.8);
  const auto beside = static_cast<float>(std::exp(-0.5 / (sigma * sigma)));
  const Image<float>& image = exposure.image;
  const Plane plane = exposure.plane();
  const auto index = [&](int x, int y) { return static_cast<std::size_t>(y) * image.width + x; };
  // Part of an image may be much noisier than the rest.
  const auto scatter_around = [&](int x, int y) {
    std::vector<double> steps{0};
    for (int j = std::max(y - 3, 0); j <= std::min(y + 3, image.height - 1); ++j) {
      for (int i = std::max(x - 3, 1); i <= std::min(x + 3, image.width - 2); ++i) {
        const float bend = image.at(i - 1, j) - 2 * image.at(i, j) + image.at(i + 1, j);
        if (is_finite(bend)) steps.push_back(std::abs(bend));
      }
    }
    return static_cast<float>(quantile(steps, 0.4) / 1.28);
  };
  const auto is_hit = [&](int x, int y, float level) {
    float lack = 0;
    for (const Point step : pixel_axes) {
      const std::size_t ahead = index(x + step.x, y + step.y);
      const std::size_t behind = index(x - step.x, y - step.y);
      const float least = (step.x * step.y == 0 ? beside : beside * beside) * (image.at(x, y) - level);
      const float own = least - ((image.pixels[ahead] + image.pixels[behind]) / 2 - level);
      if (own > lack && (plane.flags(ahead) | plane.flags(behind)) == 0) lack = own;
    }
    return lack > 4 * sky.noise() && plane.flags(index(x, y)) == 0 &&
           lack > 4 * std::max(beside * std::sqrt(plane.variance(index(x, y))), scatter_around(x, y));
  };
  constexpr int band = 32;
  std::vector<std::vector<Point>> hits(pieces(image.height - 2, band));
#pragma omp parallel for schedule(dynamic)
  for (int k = 0; k < static_cast<int>(hits.size()); ++k) {
    const Range rows{1 + k * band, std::min(1 + (k + 1) * band, image.height - 1)};
    for_bright_pixels(image, sky, 6, {1, image.width - 1}, rows, [&](int x, int y, float level) {
      if (is_hit(x, y, level)) hits[k].push_back({x, y});
    });
  }
  std::size_t count = 0;
  for (const std::vector<Point>& of_band : hits) {
    if (!of_band.empty()) exposure.mask.resize(image.pixels.size(), 0);
    for (const Point hit : of_band) {
      // Charge spreads from a hit into the pixels beside it.
      const float floor = sky.level(hit.x, hit.y) + 3 * sky.noise();
      for (const Point step : {Point{0, 0}, Point{1, 0}, Point{-1, 0}, Point{0, 1}, Point{0, -1}}) {
        const std::size_t i = index(hit.x + step.x, hit.y + step.y);
        if (exposure.mask[i] != 0 || !(image.pixels[i] > floor)) continue;
        exposure.mask[i] = bits::cosmic_ray;
        ++count;
      }
    }
  }
  return count;
}

std::vector<RepairedPixel> repair_bad_pixels(Exposure& exposure, const SkyMap& sky, float fill) {
  struct Change {
    RepairedPixel pixel;
    Interpolator::Estimate estimate;
  };
  Image<float>& image = exposure.image;
  const Plane plane = exposure.plane(fill);
  const Interpolator interpolator(image, plane, sky);
  std::vector<std::vector<Change>> changes(image.height);
  std::vector<char> has_holes(image.height);
#pragma omp parallel for schedule(dynamic, 16)
  for (int y = 0; y < image.height; ++y) {
    const std::size_t first = static_cast<std::size_t>(y) * image.width;
    if (!plane.any_bad(first, image.width)) continue;
    for (int x = 0; x < image.width; ++x) {
      const unsigned causes = plane.flags(first + x);
      if (causes == 0) continue;
      const bool is_saturated = (causes & bits::too_high) != 0 && image.at(x, y) < beyond_any_light;
      const auto estimate = (causes & bits::padding) == 0 ? interpolator.estimate({x, y}) : std::nullopt;
      if (estimate && (estimate->is_sure || !is_saturated))
        changes[y].push_back({{first + x, causes}, *estimate});
      if (!is_saturated) has_holes[y] = 1;
    }
  }
  if (std::ranges::count(has_holes, 1) > 0) exposure.mask.resize(image.pixels.size(), 0);

  // Inside a wide patch, the sky is the likeliest value of a pixel that holds no light. The mask remembers
  // why the pixel is bad, since its value no longer shows that.
  const Plane masked = exposure.plane(fill);
#pragma omp parallel for
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; has_holes[y] != 0 && x < image.width; ++x) {
      const std::size_t i = static_cast<std::size_t>(y) * image.width + x;
      const unsigned causes = masked.flags(i);
      exposure.mask[i] = static_cast<std::uint16_t>(causes);
      if (causes == 0) continue;
      if (masked.value(i) == 0 || (causes & bits::padding) != 0) image.pixels[i] = sky.level(x, y);
      if (masked.is_undefined(i)) exposure.noise[i] = sky.noise();
    }
  }
  std::vector<RepairedPixel> repaired;
  for (const std::vector<Change>& row : changes) {
    for (const auto& [pixel, estimate] : row) {
      image.pixels[pixel.index] = estimate.value;
      if (!exposure.noise.empty()) exposure.noise[pixel.index] = std::sqrt(estimate.variance);
      if (!estimate.is_sure) continue;
      if (!exposure.mask.empty()) exposure.mask[pixel.index] = 0;
      repaired.push_back(pixel);
    }
  }
  return repaired;
}

void mask_repaired_pixels(const std::vector<RepairedPixel>& repaired, const Options& options,
                          Difference& output) {
  for (const auto [i, causes] : repaired) {
    output.mask.pixels[i] |= causes | bits::unusable;
    output.difference.pixels[i] = options.fill;
    output.noise.pixels[i] = options.noise_fill;
  }
}

}  // namespace reprise::subtraction
