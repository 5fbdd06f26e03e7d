// What a subtraction leaves of single stars.
#pragma once

#include <optional>

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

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

/// The factor from the units of the image that was not convolved to those of the difference.
inline double scale_of_matched(const Pair& pair, const Difference& output) {
  return pair.options.units == output.summary.convolved() ? 1 / output.summary.kernel_sum : 1;
}

/// Starts to fetch a square of an image, and of the output's images, into the cache.
void prefetch_around(const Image<float>& image, const Difference& output, Point centre, int reach);

/// An aperture that holds the core of a star, where a residual is easiest to see.
double core_radius(const Survey& survey);

/// Measures within `radius` pixels. Empty if much of the star's core is unusable in the difference.
std::optional<Residual> residual_of(const Pair& pair, const Survey& survey, const Difference& output,
                                    const Star& star, double radius);

}  // namespace reprise::subtraction
