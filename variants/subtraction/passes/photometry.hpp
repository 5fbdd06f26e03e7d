// The rule that measures one star's light in one exposure.
#pragma once

#include "variants/subtraction/model/flaw_map.hpp"
#include "variants/subtraction/passes/stars.hpp"

namespace reprise::subtraction {

struct Flux {
  double value = 0;  ///< It is NaN if the aperture has a bad pixel.
  double error = 0;
};

/// An aperture with Gaussian weights, above the ring around it. An infinite sigma makes it plain.
struct MeasureFlux {
  using Item = Star;
  static constexpr int largest_weighted_radius = 40;
  ImageView image;
  FlawView flaws;
  double radius;
  double sigma;

  REPRISE_HOST_DEVICE Flux operator()(const Star& star) const {
    const Point centre = star.pixel();
    const int reach = static_cast<int>(1.4 * radius);
    image.prefetch_around(centre, reach);
    std::array<double, 2 * largest_weighted_radius + 1> table{};
    double* const across = sigma < DBL_MAX ? &table[largest_weighted_radius] : nullptr;
    for (int k = -static_cast<int>(radius); across != nullptr && k <= static_cast<int>(radius); ++k)
      across[k] = weight_at(k - (star.x - centre.x));
    // The pixels of a row that lie within a circle, and inside the image.
    const auto chord = [&](double squared_radius, int offset) {
      const double room = squared_radius - offset * offset;
      const int half = room < 0 ? 0 : static_cast<int>(std::sqrt(room));
      return Range{std::max(centre.x - half, 0),
                   room < 0 ? centre.x : std::min(centre.x + half + 1, image.width)};
    };
    Sums aperture;
    Sums ring;
    const Range rows = image.around(centre, reach).rows;
    for (int y = rows.first; y < rows.last; ++y) {
      const Range inner = chord(radius * radius, y - centre.y);
      const Range outer = chord(reach * reach, y - centre.y);
      const bool may_have_bad = flaws.may_have_bad(outer, {y, y + 1});
      if (may_have_bad && image.plane.any_bad(image.index({inner.first, y}), inner.size())) return {NAN, NAN};
      Sums row;
      for (int x = inner.first; x < inner.last; ++x)
        row.add(across == nullptr ? 1 : across[x - centre.x], {image.at(x, y), 1, image.variance({x, y})});
      aperture.add(across == nullptr ? 1 : weight_at(y - star.y), row);
      for (const Range part : std::array<Range, 2>{{{outer.first, inner.first}, {inner.last, outer.last}}}) {
        for (int x = part.first; x < part.last; ++x) {
          if (!may_have_bad || image.flags({x, y}) == 0)
            ring.add(1, {image.at(x, y), 1, image.variance({x, y})});
        }
      }
    }
    return {aperture.light - aperture.area * ring.light / ring.area,
            std::sqrt(aperture.variance + ring.variance * squared(aperture.area / ring.area))};
  }

 private:
  struct Sums {
    double light = 0;
    double area = 0;
    double variance = 0;

    REPRISE_HOST_DEVICE void add(double weight, const Sums& more) {
      light += weight * more.light;
      area += weight * more.area;
      variance += weight * weight * more.variance;
    }
  };

  [[nodiscard]] REPRISE_HOST_DEVICE double weight_at(double distance) const {
    return std::exp(-0.5 * squared(distance / sigma));
  }
};

}  // namespace reprise::subtraction
