// The rules that find cosmic rays, in an exposure and in a difference.
#pragma once

#include "variants/subtraction/passes/residuals.hpp"
#include "variants/subtraction/passes/sharpness.hpp"

namespace reprise::subtraction {

/// Whether a bright pixel of an exposure is a hit.
struct IsHit {
  SharpnessTest test;
  SkyView sky;
  float beside;     ///< The least share of a source's light that its nearest neighbours have.
  float per_light;  ///< The variance that each unit of light adds.

  REPRISE_HOST_DEVICE bool operator()(Point at, float level) const {
    return is_spike(at, level) ||
           (test.is_on_ridge(at) && test.is_too_sharp(at, surroundings(at, level), [] { return 0.0F; }));
  }

  [[nodiscard]] REPRISE_HOST_DEVICE Surroundings surroundings(Point at) const {
    return surroundings(at, sky.level(at));
  }
  REPRISE_HOST_DEVICE static float tolerance(Point /*at*/) { return 0; }

 private:
  // The bound of sharpness.hpp for a source of at most 1.6 pixels, which needs no ridge.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_spike(Point at, float level) const {
    const ImageView& image = test.image;
    float lack = 0;
    for (const Point step : four_axes()) {
      const Point ahead = moved(at, step);
      const Point behind = moved(at, step, -1);
      const float least = (step.x * step.y == 0 ? beside : beside * beside) * (image.at(at) - level);
      const float own = least - ((image.at(ahead) + image.at(behind)) / 2 - level);
      if (own > lack && (image.flags(ahead) | image.flags(behind)) == 0) lack = own;
    }
    return lack > 4 * sky.noise() && image.flags(at) == 0 &&
           lack > 4 * std::max(beside * std::sqrt(image.variance(at)), scatter_around(image, at, 3));
  }

  [[nodiscard]] REPRISE_HOST_DEVICE Surroundings surroundings(Point centre, float level) const {
    float highest = level;
    for_each_point(test.image.around(centre, 1),
                   [&](Point at) { highest = std::max(highest, test.image.at(at)); });
    const float measured = sky.noise() * sky.noise() + per_light * (highest - level);
    return {level, std::sqrt(std::max(measured, test.image.variance(centre))), sky.noise()};
  }
};

/// A pixel of a difference that stands out from the noise, with either sign.
struct StandsOutInDifference {
  ImageView image;
  float least_noise;

  [[nodiscard]] REPRISE_HOST_DEVICE bool stands_out(float value) const {
    return std::abs(value) > 6 * least_noise;
  }

  REPRISE_HOST_DEVICE bool operator()(int x, int y) const {
    return stands_out(image.at(x, y)) && std::abs(image.at(x, y)) > 6 * image.noise({x, y});
  }
};

/// The light of the two exposures, in the units of their difference.
struct LightInDifference {
  MatchedDifference images;
  Side matched;

  [[nodiscard]] REPRISE_HOST_DEVICE float of_matched(Point at, float level) const {
    return static_cast<float>(images.scale) * (images.matched.at(at) - level);
  }

  /// The greatest of `value(point)` over the usable pixels of a square, or else 0.
  template <class Value>
  [[nodiscard]] REPRISE_HOST_DEVICE float highest_around(Point centre, int reach, Value value) const {
    float highest = 0;
    images.difference.for_good_around(centre, reach,
                                      [&](Point at) { highest = std::max(highest, value(at)); });
    return highest;
  }

  /// The greatest height of the convolved image above the sky.
  [[nodiscard]] REPRISE_HOST_DEVICE float starlight_around(Point centre, int reach) const {
    const float level = images.sky.level(centre);
    const float sign = matched == Science ? 1 : -1;
    return highest_around(centre, reach,
                          [&](Point at) { return of_matched(at, level) - sign * images.difference.at(at); });
  }
};

/// The share of a star's height that the fit leaves with both signs, or NaN. A wrong kernel does that, while
/// a hit or a change of flux leaves one sign.
struct MisfitOfStar {
  using Item = Star;
  LightInDifference light;
  int core;

  REPRISE_HOST_DEVICE float operator()(const Star& star) const {
    const ImageView& difference = light.images.difference;
    const Point centre = star.pixel();
    const float height = light.starlight_around(centre, core);
    if (height <= 0 || !difference.is_usable(centre)) return NAN;
    const float above = light.highest_around(centre, core, [&](Point at) { return difference.at(at); });
    const float below = light.highest_around(centre, core, [&](Point at) { return -difference.at(at); });
    return std::min(above, below) / height;
  }
};

/// Whether a pixel of the difference could be a hit in one exposure. One in the science image is positive.
struct CouldBeHitIn {
  using Item = Point;
  LightInDifference light;
  Side side;

  REPRISE_HOST_DEVICE bool operator()(Point at) const {
    const float own = (side == Science ? 1.0F : -1.0F) * light.images.difference.at(at);
    // A kernel that sharpens puts dark rims on a source in the convolved image. The other has no light there.
    const bool is_dark_rim =
        side == light.matched && 2 * light.of_matched(at, light.images.sky.level(at)) < own;
    return own >= 0 && !is_dark_rim;
  }
};

struct IsHitInDifference {
  using Item = Point;
  SharpnessTest test;
  LightInDifference light;
  std::array<double, 2> per_light;  ///< By Side: the variance for each unit of light.
  float least_noise;
  float sky_noise;
  float misfit;  ///< The share of a star's height that this fit may leave.
  int core;
  int kernel_reach;

  REPRISE_HOST_DEVICE bool operator()(Point at) const {
    return is_rim_of_hit_on_star(at) ||
           (test.is_on_ridge(at) && test.is_too_sharp(at, surroundings(at), [&] { return tolerance(at); }));
  }

  /// The noise image is not to be trusted after a poor fit, or with few stars to check it on.
  [[nodiscard]] REPRISE_HOST_DEVICE Surroundings surroundings(Point centre) const {
    const float level = light.images.sky.level(centre);
    const float of_matched =
        light.highest_around(centre, 1, [&](Point at) { return light.of_matched(at, level); });
    const double measured = sky_noise * sky_noise + per_light[light.matched] * of_matched +
                            per_light[opposite(light.matched)] * light.starlight_around(centre, 1);
    const float stated = light.highest_around(centre, 1, [&](Point at) { return test.image.noise(at); });
    return {0, std::max(stated, static_cast<float>(std::sqrt(measured))), sky_noise};
  }

  [[nodiscard]] REPRISE_HOST_DEVICE float tolerance(Point at) const {
    return misfit * std::max(light.starlight_around(at, core), light.starlight_around(at, kernel_reach) / 4);
  }

 private:
  // An image alone shows only the top of a hit on a star.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_rim_of_hit_on_star(Point centre) const {
    unsigned masks = 0;
    for_each_point(test.image.around(centre, 1), [&](Point at) { masks |= test.image.mask(at); });
    return (masks & bits::cosmic_ray) != 0 && light.starlight_around(centre, 1) > 5 * least_noise &&
           light.of_matched(centre, light.images.sky.level(centre)) > 5 * least_noise;
  }
};

}  // namespace reprise::subtraction
