#pragma once

#include <span>
#include <vector>

#include "variants/subtraction/model/clipping.hpp"

namespace reprise::subtraction {

/// A box around one star, in one direction of the fit.
struct Substamp {
  Point centre;
  int slot = 0;  ///< Where its vectors and their products are kept.
  Side convolved = Template;

  /// Pixel `k` of the box, row by row.
  [[nodiscard]] REPRISE_HOST_DEVICE Point pixel(const Geometry& geometry, int k) const {
    return {centre.x - geometry.s + k % geometry.substamp_width(),
            centre.y - geometry.s + k / geometry.substamp_width()};
  }

  /// Element `k` of a vector that needs no convolution: a term of the background, or the image to be matched.
  [[nodiscard]] REPRISE_HOST_DEVICE double plain_vector(const Geometry& geometry, const Planes& planes,
                                                        int vector, int k) const {
    const Point at = pixel(geometry, k);
    if (vector == geometry.target_vector())
      return planes[opposite(convolved)].value(geometry.index(at.x, at.y));
    return spatial_term(geometry.background_order, vector - geometry.basis, geometry.scaled_x(at.x),
                        geometry.scaled_y(at.y));
  }

  /// Adds pixel `k`'s part of the score, which is the mean of residual squared over variance.
  REPRISE_HOST_DEVICE void add_to_score(Moments& score, const Geometry& geometry, const Planes& planes, int k,
                                        double model) const {
    const Point at = pixel(geometry, k);
    const std::size_t i = geometry.index(at.x, at.y);
    const float target = planes[opposite(convolved)].value(i);
    const float variance = planes.template_image.variance(i) + planes.science.variance(i);
    if (planes.flags(i) != 0 || is_zero(target) || variance == 0) return;
    score.add((model - target) * (model - target) / variance);
  }
};

/// Adds pixel `i`'s part of a substamp's final score, which is the mean square of difference over noise.
REPRISE_HOST_DEVICE inline void add_to_final_score(Moments& score, const OutputPlanes& images,
                                                   std::size_t i) {
  if ((images.mask[i] & bits::unusable) == 0 && images.noise[i] > 0)
    score.add(images.difference[i] / images.noise[i]);
}

/// The normal equations have a row for each unknown, and the right-hand side as one more column.
REPRISE_HOST_DEVICE inline int system_pitch(int unknowns) { return round_up(unknowns + 1, 8); }

/// For each substamp in turn, the kernel's spatial terms at its centre.
inline std::vector<double> spatial_terms(const Geometry& geometry, std::span<const Substamp> substamps) {
  std::vector<double> terms;
  for (const Substamp& substamp : substamps) {
    for (int k = 0; k < geometry.kernel_terms(); ++k)
      terms.push_back(geometry.kernel_term(k, substamp.centre));
  }
  return terms;
}

}  // namespace reprise::subtraction
