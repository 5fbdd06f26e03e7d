// The rules that add the kernel's own error to the noise around bright stars.
#pragma once

#include "variants/subtraction/passes/residuals.hpp"

namespace reprise::subtraction {

constexpr double usual_kernel_error = 0.005;  ///< As a share of the star's height.

/// Whether a pixel is the highest within two steps. Of equal ones, as in a saturated star, the first counts.
struct IsTop {
  ImageView image;

  REPRISE_HOST_DEVICE bool operator()(Point at, float /*level*/) const {
    const float* top = &image.at(at);
    if (at.x > 0 && at.x + 1 < image.width && std::max(top[-1], top[1]) > *top) return false;
    const Rectangle area = image.around(at, 2);
    for (int y = area.rows.first; y < area.rows.last; ++y) {
      for (int x = area.columns.first; x < area.columns.last; ++x) {
        const float* other = &image.at(x, y);
        if (*other > *top || (*other == *top && other < top)) return false;
      }
    }
    return true;
  }
};

/// The rings around a star. They are square, as the kernel's rim is.
struct Rings {
  double width;
  int reach;

  [[nodiscard]] REPRISE_HOST_DEVICE int at_distance(double steps) const {
    return static_cast<int>(steps / width);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE int of(Point at, Point centre) const {
    return at_distance(std::max(std::abs(at.x - centre.x), std::abs(at.y - centre.y)));
  }
  [[nodiscard]] REPRISE_HOST_DEVICE int count() const { return at_distance(reach) + 1; }
};

struct BrightStar {
  Point centre;
  float level = 0;
  std::size_t first_ring = 0;  ///< The place of its rings in the list of all.
};

/// Writes the variance that each of a star's rings lacks, and returns whether any does.
struct MeasureRings {
  using Item = BrightStar;
  MatchedDifference images;
  Rings rings;
  double core;
  double wing_error;  ///< The most that the kernel can err by outside a core.
  double* variances;

  REPRISE_HOST_DEVICE bool operator()(const BrightStar& star) const {
    constexpr double upper_quartile_of_chi_squared = 1.323;
    const ImageView& difference = images.difference;
    images.prefetch_around(star.centre, rings.reach);
    const float change = change_of(star);
    const auto left_at = [&](Point at) {
      return difference.at(at) - change * (images.matched.at(at) - star.level);
    };
    double* const own = variances + star.first_ring;  // They count the outliers first.
    for (int k = 0; k < rings.count(); ++k) own[k] = 0;
    difference.for_good_around(star.centre, rings.reach, [&](Point at) {
      if (std::abs(left_at(at)) > 3 * difference.noise(at)) ++own[rings.of(at, star.centre)];
    });
    const double height = images.scale * (images.matched.at(star.centre) - star.level);
    bool any_lacks = false;
    for (int k = 0; k < rings.count(); ++k) {
      // Chance puts 0.3% of a ring's pixels beyond 3 sigma.
      const bool lacks = own[k] >= 2 + std::floor(4 * rings.width * rings.width * (2 * k + 1) / 100);
      own[k] = 0;
      if (!lacks) continue;
      // Each pixel estimates the variance that the noise image lacks, and their upper quartile is right.
      const auto for_each_estimate = [&](auto take) {
        const int reach = std::min(static_cast<int>((k + 1) * rings.width), rings.reach);
        for_each_point(difference.around(star.centre, reach), [&](Point at) {
          if (rings.of(at, star.centre) == k && difference.is_usable(at))
            take(static_cast<float>(squared(left_at(at)) / upper_quartile_of_chi_squared -
                                    squared(difference.noise(at))));
        });
      };
      // In the core, a supernova on a galaxy would count as scatter.
      const double most = squared(height * (k < rings.at_distance(core) ? usual_kernel_error : wing_error));
      own[k] = std::clamp<double>(quantile_of(for_each_estimate, 0.75), 0, most);
      any_lacks = true;
    }
    return any_lacks;
  }

 private:
  // The share of its own light that the difference has, as a variable's does.
  [[nodiscard]] REPRISE_HOST_DEVICE float change_of(const BrightStar& star) const {
    double products = 0;
    double power = DBL_MIN;
    images.difference.for_good_around(star.centre, static_cast<int>(core), [&](Point at) {
      const float light = images.matched.at(at) - star.level;
      products += images.difference.at(at) * light;
      power += squared(light);
    });
    return static_cast<float>(products / power);
  }
};

/// Raises the noise in one row, for the stars that reach it. Their rings may overlap, so one thread takes
/// them in their order.
struct RaiseNoiseOfRow {
  struct Item {
    int y;
    Range stars;
  };
  ImageView difference;
  Rings rings;
  const BrightStar* stars;
  const double* variances;
  float* noise;

  REPRISE_HOST_DEVICE void operator()(const Item& row) const {
    for (int k = row.stars.first; k < row.stars.last; ++k) {
      const BrightStar star = stars[k];
      for_each_point({difference.around(star.centre, rings.reach).columns, {row.y, row.y + 1}},
                     [&](Point at) {
                       float& own = noise[difference.index(at)];
                       if (difference.is_usable(at))
                         own = static_cast<float>(
                             std::sqrt(own * own + variances[star.first_ring + rings.of(at, star.centre)]));
                     });
    }
  }
};

}  // namespace reprise::subtraction
