// The rule that measures what a subtraction leaves of one star.
#pragma once

#include "variants/subtraction/passes/stars.hpp"

namespace reprise::subtraction {

/// A difference, and the exposure that was not convolved for it.
struct MatchedDifference {
  ImageView difference;
  ImageView matched;
  SkyView sky;   ///< That exposure's.
  double scale;  ///< From its units to those of the difference.

  REPRISE_HOST_DEVICE void prefetch_around(Point centre, int reach) const {
    difference.prefetch_around(centre, reach);
    matched.prefetch_around(centre, reach);
  }
};

/// One star in the image that was not convolved, and in the difference. All is in the difference's units.
struct Residual {
  Point centre;
  double power = 0;        ///< The sum of its pixels' squares about their mean, less the noise's share.
  double power_left = 0;   ///< The same in the difference, about 0.
  double power_error = 0;  ///< The standard error of `power_left`.
  double flux = 0;         ///< In an aperture, above the ring around it.
  double flux_left = 0;
  double background = 0;  ///< The mean of the difference in the ring, over its scatter.
  double flux_error = 0;  ///< The standard error of `flux_left`.

  /// Whether the difference could show this share of the star's power.
  [[nodiscard]] bool would_show(double share) const { return share * power > 6 * power_error; }
  [[nodiscard]] bool leaves(double share) const {
    return power_left > std::max(share * power, 6 * power_error);
  }
};

/// The answer is empty if much of the star's core is unusable in the difference.
struct MeasureResidual {
  using Item = Star;
  MatchedDifference images;
  double radius;
  double core;            ///< Every pixel this near must be usable.
  double scatter;         ///< That of one pixel of the difference.
  double summed_scatter;  ///< The same, as it shows in a sum of many.
  double predicted;       ///< The mean of the noise image.
  double photon;          ///< Its value, if the sky consists of single photons, and otherwise 0.

  REPRISE_HOST_DEVICE std::optional<Residual> operator()(const Star& star) const {
    const ImageView& difference = images.difference;
    const int reach = static_cast<int>(1.5 * radius);
    const Point centre = star.pixel();
    const double sky = images.sky.level(centre);
    Zone aperture;
    Zone ring;
    Moments variances;  // The noise image adds the star's own photons to the scatter.
    images.prefetch_around(centre, reach);
    for (int y = centre.y - reach; y <= centre.y + reach; ++y) {
      for (int x = centre.x - reach; x <= centre.x + reach; ++x) {
        const double distance = squared(x - star.x) + squared(y - star.y);
        const bool is_usable = difference.has_room({x, y}) && difference.is_usable({x, y});
        if (!is_usable && distance < core * core) return std::nullopt;
        if (!is_usable || distance > reach * reach) continue;
        const double light = images.scale * (images.matched.at(x, y) - sky);
        if (distance > radius * radius) {
          ring.add(light, difference.at(x, y));
          continue;
        }
        aperture.add(light, difference.at(x, y));
        variances.add(squared(scatter * std::max(difference.noise({x, y}) / predicted, 1.0)));
      }
    }
    if (2 * ring.left.count < aperture.left.count) return std::nullopt;
    return summarise(centre, aperture, ring, variances);
  }

 private:
  struct Zone {
    Moments light;
    Moments left;

    REPRISE_HOST_DEVICE void add(double in_matched, double in_difference) {
      light.add(in_matched);
      left.add(in_difference);
    }
  };

  [[nodiscard]] REPRISE_HOST_DEVICE Residual summarise(Point centre, const Zone& aperture, const Zone& ring,
                                                       const Moments& variances) const {
    const SkyView& sky = images.sky;
    const double count = aperture.left.count;
    const auto above_ring = [&](const Moments& inner, const Moments& outer) {
      return inner.sum - count * outer.sum / outer.count;
    };
    const double flux = above_ring(aperture.light, ring.light);
    const double of_sky =
        std::min(summed_scatter, 2 * scatter) * std::sqrt(count * (1 + count / ring.left.count));
    return {.centre = centre,
            .power = aperture.light.squares - squared(aperture.light.sum) / count -
                     count * squared(images.scale * sky.scatter),
            .power_left = aperture.left.squares - variances.sum,
            .power_error = std::sqrt(2 * variances.squares),
            .flux = flux,
            .flux_left = above_ring(aperture.left, ring.left),
            .background = ring.left.sum / ring.left.count / (scatter * sky.noise() / sky.scatter),
            // On a sky of single photons, most of the noise is the star's own.
            .flux_error = std::sqrt(of_sky * of_sky + photon * std::max(flux, 0.0))};
  }
};

}  // namespace reprise::subtraction
