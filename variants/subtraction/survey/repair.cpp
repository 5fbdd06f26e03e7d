#include "variants/subtraction/survey/repair.hpp"

#include <algorithm>
#include <optional>

namespace reprise::subtraction {
namespace {

constexpr std::array<Point, 4> pixel_axes{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}};

// Estimates a pixel from the good ones within two steps of it. Where the other image shows that a cosmic ray
// hides only sky, the pixels around the whole hit serve.
class Interpolator {
 public:
  Interpolator(const Pair& pair, const Survey& survey, Side side)
      : image_(pair.exposures[side].image),
        plane_(pair.exposures[side].plane(pair.options.fill)),
        sky_(survey.sky[side]),
        other_image_(pair.exposures[opposite(side)].image),
        other_sky_(survey.sky[opposite(side)]) {}

  struct Estimate {
    float value = 0;
    float variance = 0;
    bool is_sure = false;
  };

  /// Empty if no pixel near it is good.
  [[nodiscard]] std::optional<Estimate> estimate(Point at) const {
    Moments values;
    Moments variances;
    const int most_reach = is_hit_on_sky(at) ? 7 : 2;
    for (int reach = 2; reach <= most_reach && values.count < 12; ++reach) {
      values = variances = {};
      for (int y = at.y - reach; y <= at.y + reach; ++y) {
        for (int x = at.x - reach; x <= at.x + reach; ++x) {
          if (!is_good({x, y})) continue;
          values.add(image_.at(x, y));
          variances.add(plane_.variance(index({x, y})));
        }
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
  [[nodiscard]] bool is_hit_on_sky(Point at) const {
    return (plane_.flags(index(at)) & bits::cosmic_ray) != 0 &&
           other_image_.at(at.x, at.y) < other_sky_.level(at.x, at.y) + 4 * other_sky_.noise();
  }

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
  Plane plane_;
  const SkyMap& sky_;
  const Image<float>& other_image_;
  const SkyMap& other_sky_;
};

// Calls `visit(x, index, causes)`.
template <class Visit>
void for_bad_pixels_of_row(const Exposure& exposure, const Plane& plane, int y, Visit visit) {
  const int width = exposure.image.width;
  const std::size_t first = static_cast<std::size_t>(y) * width;
  if (!exposure.flaws.may_have_bad({0, width}, {y, y + 1})) return;
  for (int left = 0; left < width; left += FlawMap::side) {
    const Range columns{left, std::min(left + FlawMap::side, width)};
    if (!exposure.flaws.may_have_bad(columns, {y, y + 1}) || !plane.any_bad(first + left, columns.size()))
      continue;
    for (int x = columns.first; x < columns.last; ++x) {
      if (const unsigned causes = plane.flags(first + x); causes != 0) visit(x, first + x, causes);
    }
  }
}

}  // namespace

std::vector<RepairedPixel> repair_bad_pixels(Pair& pair, const Survey& survey, Side side) {
  struct Change {
    RepairedPixel pixel;
    Interpolator::Estimate estimate;
  };
  Exposure& exposure = pair.exposures[side];
  const SkyMap& sky = survey.sky[side];
  const float fill = pair.options.fill;
  Image<float>& image = exposure.image;
  const Plane plane = exposure.plane(fill);
  const Interpolator interpolator(pair, survey, side);
  std::vector<std::vector<Change>> changes(image.height);
  std::vector<char> has_holes(image.height);
#pragma omp parallel for schedule(dynamic, 16)
  for (int y = 0; y < image.height; ++y) {
    for_bad_pixels_of_row(exposure, plane, y, [&](int x, std::size_t i, unsigned causes) {
      const bool is_saturated = (causes & bits::too_high) != 0 && image.at(x, y) < beyond_any_light;
      const auto estimate = (causes & bits::padding) == 0 ? interpolator.estimate({x, y}) : std::nullopt;
      if (estimate && (estimate->is_sure || !is_saturated)) changes[y].push_back({{i, causes}, *estimate});
      if (!is_saturated) has_holes[y] = 1;
    });
    if (has_holes[y] != 0 || !changes[y].empty()) exposure.origin.note_change(y);
  }
  if (std::ranges::count(has_holes, 1) > 0) exposure.mask.resize(image.pixels.size(), 0);

  // Inside a wide patch, the sky is the likeliest value of a pixel that holds no light. The mask remembers
  // why the pixel is bad, since its value no longer shows that.
  const Plane masked = exposure.plane(fill);
#pragma omp parallel for
  for (int y = 0; y < image.height; ++y) {
    if (has_holes[y] == 0) continue;
    for_bad_pixels_of_row(exposure, masked, y, [&](int x, std::size_t i, unsigned causes) {
      exposure.mask[i] = static_cast<std::uint16_t>(causes);
      if (masked.value(i) == 0 || (causes & bits::padding) != 0) image.pixels[i] = sky.level(x, y);
      if (masked.is_undefined(i)) exposure.noise[i] = sky.noise();
    });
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
