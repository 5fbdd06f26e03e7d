// The rules that compare a noise image with the scatter of its difference, and that correct it.
#pragma once

#include "variants/subtraction/passes/residuals.hpp"

namespace reprise::subtraction {

/// The median of the four neighbours of a pixel that is not on the edge.
REPRISE_HOST_DEVICE inline float median_beside(const float* pixel, std::ptrdiff_t pitch) {
  const float left = pixel[-1];
  const float right = pixel[1];
  const float top = pixel[-pitch];
  const float bottom = pixel[pitch];
  return (std::max(std::min(left, right), std::min(top, bottom)) +
          std::min(std::max(left, right), std::max(top, bottom))) /
         2;
}

/// What stands clearly above the sky. Its neighbours show the light of a pixel that is low by chance.
REPRISE_HOST_DEVICE inline double clear_light(const ImageView& image, Point at, float level, float noise) {
  const float own = std::max(image.at(at) - level - 3 * noise, 0.0F);
  if (!image.has_room(at, 1)) return own;
  return std::max(own, median_beside(&image.at(at), image.pitch) - level - 1.5F * noise);
}

struct MarkSource {
  MatchedDifference images;
  ImageView convolved;
  SkyView convolved_sky;
  std::uint8_t* is_on_source;

  REPRISE_HOST_DEVICE void operator()(int x, int y) const {
    const Point at{x, y};
    is_on_source[convolved.index(at)] =
        clear_light(images.matched, at, images.sky.level(at), images.sky.noise()) > 0 ||
                convolved.at(at) > convolved_sky.level(at) + 4 * convolved_sky.noise()
            ? 1
            : 0;
  }
};

/// With few electrons, a pixel's own count is a poor measure of its variance, and a low one would stand out.
struct SmoothNoise {
  ImageView difference;
  const std::uint8_t* is_on_source;
  float least_variance;
  float photon;  ///< Its value in the difference, if the sky consists of single photons, and otherwise 0.
  float* result;

  REPRISE_HOST_DEVICE void operator()(int x, int y) const {
    result[difference.index({x, y})] = smoothed({x, y});
  }

 private:
  [[nodiscard]] REPRISE_HOST_DEVICE float smoothed(Point centre) const {
    constexpr int reach = 2;
    const float own = difference.noise(centre);
    if (!difference.has_room(centre, reach) || !difference.is_usable(centre)) return own;
    // To find no photon where n are expected is as unlikely as a deviation of sqrt(2 n) sigma.
    const float lowest = std::sqrt(std::max(least_variance, photon * std::abs(difference.at(centre)) / 2));
    if (const std::size_t i = difference.index(centre); is_on_source[i] != 0)
      return std::max({own, median_beside(difference.plane.noise + i, difference.pitch), lowest});
    Moments near;
    for_each_point({{centre.x - reach, centre.x + reach + 1}, {centre.y - reach, centre.y + reach + 1}},
                   [&](Point at) {
                     if (difference.is_usable(at) && is_on_source[difference.index(at)] == 0)
                       near.add(difference.noise(at));
                   });
    // A photon or two on an empty sky are many times its scatter, and yet no source.
    return std::max({static_cast<float>(std::sqrt(near.squares / near.count)), 0.5F * own, lowest});
  }
};

/// The variance of the sky in one patch of the difference, over that which the noise image predicts. It is 0
/// if the patch has too little sky.
///
/// Differences between pixels a little apart leave out smooth light, such as a comet's. Their mean square is
/// clipped, which unlike a median is right for whole numbers too. Stars are left out, because a bias level
/// makes the model err by another factor there.
struct VarianceRatioOfPatch {
  static constexpr int lag = 3;
  MatchedDifference images;
  int columns;
  int rows;
  float* scratch = nullptr;  ///< It has room() for each patch.

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t room() const {
    return static_cast<std::size_t>(images.matched.width / columns / (2 * lag) + 1) *
           (images.matched.height / rows / lag + 1);
  }

  REPRISE_HOST_DEVICE float operator()(std::size_t patch) const {
    const ImageView& difference = images.difference;
    const Range across = part_of(difference.width, columns, static_cast<int>(patch) % columns);
    const Range down = part_of(difference.height, rows, static_cast<int>(patch) / columns);
    const float level = images.sky.level({(across.first + across.last) / 2, (down.first + down.last) / 2});
    const auto is_sky = [&](Point at) {
      return static_cast<int>(difference.is_usable(at)) &
             static_cast<int>(is_between_stars(images.matched, images.sky, level, at));
    };
    float* const __restrict squares = scratch + patch * room();
    std::size_t count = 0;
    for (int y = down.first; y < down.last; y += lag) {
      prefetch_next_patch(across, y);
      for (int x = across.first; x + lag < across.last; x += 2 * lag) {
        const Point one{x, y};
        const Point other{x + lag, y};
        const double predicted = squared(difference.noise(one)) + squared(difference.noise(other));
        squares[count] = static_cast<float>(squared(difference.at(one) - difference.at(other)) / predicted);
        count += is_sky(one) & is_sky(other) & static_cast<int>(predicted > 0);
      }
    }
    if (count < 25) return 0;
    const double limit = 9.0 * quantile_in_place(squares, count, 0.75);
    Moments kept;
    for (std::size_t k = 0; k < count; ++k) {
      if (squares[k] <= limit) kept.add(squares[k]);
    }
    return static_cast<float>(kept.sum / kept.count);
  }

 private:
  REPRISE_HOST_DEVICE void prefetch_next_patch(Range across, int y) const {
    const Plane& planes = images.difference.plane;
    const int count = std::min(across.size(), images.matched.width - across.last);
    const std::size_t first = images.difference.index({across.last, y});
    for (int below = 0; below < lag; ++below)
      prefetch_lines(images.matched.row_below(y, below) + across.last, count);
    prefetch_lines(planes.pixels + first, count);
    prefetch_lines(planes.noise + first, count);
    prefetch_lines(planes.mask + first, count);
  }
};

/// Corrects a few neighbouring pixels of the noise image, over which the sky counts as level.
struct CorrectNoise {
  static constexpr int run = 8;
  MatchedDifference images;
  const float* patches;  ///< Each one's factor on the sky's variance.
  int columns;
  int rows;
  double on_sky;     ///< The factor on all variances.
  double for_light;  ///< The variance that the model lacks for each unit of light.
  double sky_variance;
  float* noise;

  REPRISE_HOST_DEVICE void operator()(int number, int y) const {
    const ImageView& difference = images.difference;
    const int left = number * run;
    const float level = for_light == 0 ? 0 : images.sky.level({left, y});
    const float factor = patches[y * rows / difference.height * columns + left * columns / difference.width];
    for (int x = left; x < std::min(left + run, difference.width); ++x) {
      if (!difference.is_usable({x, y})) continue;
      const double own = squared(difference.noise({x, y}));
      const double light =
          for_light == 0 ? 0 : clear_light(images.matched, {x, y}, level, images.sky.noise());
      const double corrected = std::max(on_sky * own + for_light * light,
                                        on_sky * std::min(own, sky_variance + (own - sky_variance) / 30));
      noise[difference.index({x, y})] =
          static_cast<float>(std::sqrt(corrected + (factor - 1) * on_sky * std::min(own, sky_variance)));
    }
  }
};

struct DifferenceOnSky {
  float difference = NAN;  ///< It stays NaN unless the pixel shows only sky in both exposures.
  float noise = 0;
};

struct ReadDifferenceOnSky {
  ImageView difference;
  std::array<ImageView, 2> exposures;
  std::array<SkyView, 2> skies;
  EvenSample sample;
  double limit;  ///< What the kernel leaves around bright stars is no part of the sky's scatter.

  REPRISE_HOST_DEVICE DifferenceOnSky operator()(std::size_t k) const {
    const Point at = sample[k];
    const auto is_sky = [&](Side side) {
      const float level = skies[side].level(at);
      return exposures[side].at(at) < level + 8 * skies[side].noise() &&
             is_between_stars(exposures[side], skies[side], level, at);
    };
    if (difference.mask(at) != 0 || std::abs(difference.at(at)) > limit || !is_sky(Science) ||
        !is_sky(Template))
      return {};
    return {difference.at(at), difference.noise(at)};
  }
};

}  // namespace reprise::subtraction
