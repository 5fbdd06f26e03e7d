// The rules that interpolate bad pixels, and that mask them in the result.
#pragma once

#include <optional>

#include "variants/subtraction/passes/sky.hpp"

namespace reprise::subtraction {

struct RepairedPixel {
  std::size_t index = 0;
  unsigned causes = 0;  ///< Its bits for the output's mask.
};

struct Estimate {
  float value = 0;
  float variance = 0;
  bool is_sure = false;
};

/// Estimates a pixel from the good ones within two steps of it. Where the other image shows that a cosmic ray
/// hides only sky, the pixels around the whole hit serve.
struct Interpolator {
  ImageView image;
  SkyView sky;
  ImageView other_image;
  SkyView other_sky;

  [[nodiscard]] REPRISE_HOST_DEVICE bool can_estimate(Point centre) const {
    const Rectangle area = image.around(centre, most_reach(centre));
    for (int y = area.rows.first; y < area.rows.last; ++y) {
      for (int x = area.columns.first; x < area.columns.last; ++x) {
        if (image.flags({x, y}) == 0) return true;
      }
    }
    return false;
  }

  /// It is not sure if no pixel near it is good.
  [[nodiscard]] REPRISE_HOST_DEVICE Estimate estimate(Point centre) const {
    Moments values;
    Moments variances;
    for (int reach = 2, most = most_reach(centre); reach <= most && values.count < 12; ++reach) {
      values = variances = {};
      image.for_good_around(centre, reach, [&](Point at) {
        values.add(image.at(at));
        variances.add(image.variance(at));
      });
    }
    if (values.count == 0) return {};
    const double mean = values.sum / values.count;
    const double variance = variances.sum / variances.count;
    const double noise = std::max<double>(std::sqrt(variance), sky.noise());
    Estimate result{static_cast<float>(mean), static_cast<float>(variance)};
    result.is_sure = values.count >= 12 && values.squares / values.count - mean * mean < 3 * noise * noise;
    if (result.is_sure) return result;

    // A cubic through four pixels errs by a part of what it adds to the straight line through two.
    Moments cubics;
    double most_bend = 0;
    for (const Point step : four_axes()) {
      const auto inner = mean_across(centre, step, 1);
      const auto outer = mean_across(centre, step, 2);
      if (!inner || !outer || (cubics.count > 0 && step.x * step.y != 0)) continue;
      cubics.add(*inner + (*inner - *outer) / 3);
      most_bend = std::max(most_bend, std::abs(*inner - *outer) / 3);
    }
    if (cubics.count > 0)
      result = {static_cast<float>(cubics.sum / cubics.count), result.variance, most_bend < 3 * noise};
    if (const auto on_star = result.is_sure ? std::nullopt : from_logarithms(centre))
      result = {*on_star, result.variance, true};
    const Detector& detector = image.plane.detector;
    result.is_sure = result.is_sure && result.value > detector.lower && result.value < detector.upper;
    return result;
  }

 private:
  [[nodiscard]] REPRISE_HOST_DEVICE int most_reach(Point at) const {
    const bool is_hit_on_sky = (image.flags(at) & bits::cosmic_ray) != 0 &&
                               other_image.at(at) < other_sky.level(at) + 4 * other_sky.noise();
    return is_hit_on_sky ? 7 : 2;
  }

  // The logarithm of a star is nearly a parabola, so a cubic serves there too if the star is well sampled.
  [[nodiscard]] REPRISE_HOST_DEVICE std::optional<float> from_logarithms(Point at) const {
    constexpr double most_bend = 0.3;  // That of a star 3 pixels wide.
    const double level = sky.level(at);
    const auto logarithm = [&](Point near) {
      const double light = is_good(near) ? image.at(near) - level : 0;
      return light > 3 * sky.noise() ? std::log(light) : NAN;
    };
    Moments estimates;
    for (int axis = 0; axis < 2; ++axis) {
      const auto mean = [&](int steps) {
        return (logarithm(moved(at, four_axes()[axis], -steps)) +
                logarithm(moved(at, four_axes()[axis], steps))) /
               2;
      };
      const double inner = mean(1);
      const double bend = (inner - mean(2)) / 3;
      if (std::abs(bend) < most_bend) estimates.add(level + std::exp(inner + bend));
    }
    if (estimates.count == 0) return std::nullopt;
    return static_cast<float>(estimates.sum / estimates.count);
  }

  [[nodiscard]] REPRISE_HOST_DEVICE bool is_good(Point at) const {
    return image.has_room(at) && image.flags(at) == 0;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE std::optional<double> mean_across(Point at, Point step, int count) const {
    const Point ahead = moved(at, step, count);
    const Point behind = moved(at, step, -count);
    if (!is_good(ahead) || !is_good(behind)) return std::nullopt;
    return (double{image.at(ahead)} + image.at(behind)) / 2;
  }
};

/// Whether a pixel is bad, and should get its estimate. It also notes the rows that have *holes*, which are
/// bad pixels that are not merely saturated.
struct NeedsRepair {
  Interpolator interpolator;
  std::uint8_t* has_holes;

  REPRISE_HOST_DEVICE bool operator()(int x, int y) const {
    const unsigned causes = interpolator.image.flags({x, y});
    if (causes == 0) return false;
    const bool is_saturated =
        (causes & bits::too_high) != 0 && interpolator.image.at(x, y) < beyond_any_light;
    if (!is_saturated) has_holes[y] = 1;
    if ((causes & bits::padding) != 0) return false;
    return is_saturated ? interpolator.estimate({x, y}).is_sure : interpolator.can_estimate({x, y});
  }
};

struct Repair {
  RepairedPixel pixel;
  Estimate estimate;
};

struct PlanRepair {
  using Item = Point;
  Interpolator interpolator;

  REPRISE_HOST_DEVICE Repair operator()(Point at) const {
    const ImageView& image = interpolator.image;
    return {{image.index(at), image.flags(at)}, interpolator.estimate(at)};
  }
};

/// Inside a wide patch, the sky is the likeliest value of a pixel that holds no light. The mask remembers why
/// the pixel is bad, since its value no longer shows that.
struct FillHole {
  ImageView image;
  Layers layers;  ///< The same image's.
  SkyView sky;
  const std::uint8_t* has_holes;

  REPRISE_HOST_DEVICE void operator()(int x, int y) const {
    const std::size_t i = image.index({x, y});
    const unsigned causes = has_holes[y] != 0 ? image.plane.flags(i) : 0;
    if (causes == 0) return;
    layers.mask[i] = static_cast<std::uint16_t>(causes);
    if (image.plane.value(i) == 0 || (causes & bits::padding) != 0) layers.pixels[i] = sky.level({x, y});
    if (image.plane.is_undefined(i)) layers.noise[i] = sky.noise();
  }
};

struct MakeRepair {
  using Item = Repair;
  Layers layers;

  REPRISE_HOST_DEVICE void operator()(const Repair& repair) const {
    const std::size_t i = repair.pixel.index;
    layers.pixels[i] = repair.estimate.value;
    if (layers.noise != nullptr) layers.noise[i] = std::sqrt(repair.estimate.variance);
    if (layers.mask != nullptr && repair.estimate.is_sure) layers.mask[i] = 0;
  }
};

struct MakeUnusable {
  using Item = RepairedPixel;
  OutputPlanes output;
  float fill;
  float noise_fill;

  REPRISE_HOST_DEVICE void operator()(const RepairedPixel& pixel) const {
    output.mask[pixel.index] |= pixel.causes | bits::unusable;
    output.difference[pixel.index] = fill;
    output.noise[pixel.index] = noise_fill;
  }
};

}  // namespace reprise::subtraction
