// From extrema of the difference of Gaussians to refined places. `dog(level, x, y)` reads one octave.
#pragma once

#include <cmath>

#include "variants/pcasift/model/feature.hpp"
#include "variants/pcasift/model/scale_space.hpp"

namespace reprise::pcasift {

constexpr int border = 5;
constexpr float least_contrast = 0.04F / intervals;
constexpr float least_candidate = least_contrast / 2;

/// Differences of an octave's Gaussian levels, taken as they are read.
struct DifferenceOfLevels {
  const float* levels;
  Octave octave;

  REPRISE_HOST_DEVICE float operator()(int level, int x, int y) const {
    const float* const lower = levels + level * octave.plane + octave.at(x, y);
    return lower[octave.plane] - lower[0];
  }
};

/// An octave's levels as they are stored.
struct StoredLevels {
  const float* levels;
  Octave octave;

  REPRISE_HOST_DEVICE float operator()(int level, int x, int y) const {
    return levels[level * octave.plane + octave.at(x, y)];
  }
};

REPRISE_HOST_DEVICE inline bool is_inside_border(const Octave& octave, int x, int y) {
  return x >= border && y >= border && x < octave.width - border && y < octave.height - border;
}

/// Ties count.
template <class Dog>
REPRISE_HOST_DEVICE bool is_extremum(const Dog& dog, int level, int x, int y) {
  const float value = dog(level, x, y);
  if (!(std::abs(value) > least_candidate)) return false;
  for (const int step : {0, -1, 1}) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const float neighbour = dog(level + step, x + dx, y + dy);
        if (value > 0 ? neighbour > value : neighbour < value) return false;
      }
    }
  }
  return true;
}

/// The quadratic through the samples around one.
struct Fit {
  /// The offset from the sample to the quadratic's peak. It is not finite if there is no peak.
  float dx = 0;
  float dy = 0;
  float dlevel = 0;
  bool is_strong_corner = false;  ///< It passes the tests of contrast and of edges.
};

template <class Dog>
REPRISE_HOST_DEVICE Fit fit_quadratic(const Dog& dog, const Sample& sample) {
  constexpr float edge_ratio = 12.1F;  // (r + 1)^2 / r, for curvatures in the ratio r = 10.
  const auto d = [&](int x, int y, int s) {
    return dog(sample.level + s, sample.column + x, sample.row + y);
  };
  const float centre = d(0, 0, 0);
  const float gx = (d(1, 0, 0) - d(-1, 0, 0)) / 2;
  const float gy = (d(0, 1, 0) - d(0, -1, 0)) / 2;
  const float gs = (d(0, 0, 1) - d(0, 0, -1)) / 2;
  const float xx = d(1, 0, 0) + d(-1, 0, 0) - 2 * centre;
  const float yy = d(0, 1, 0) + d(0, -1, 0) - 2 * centre;
  const float ss = d(0, 0, 1) + d(0, 0, -1) - 2 * centre;
  const float xy = (d(1, 1, 0) - d(-1, 1, 0) - d(1, -1, 0) + d(-1, -1, 0)) / 4;
  const float xs = (d(1, 0, 1) - d(-1, 0, 1) - d(1, 0, -1) + d(-1, 0, -1)) / 4;
  const float ys = (d(0, 1, 1) - d(0, -1, 1) - d(0, 1, -1) + d(0, -1, -1)) / 4;
  // The Hessian's cofactors.
  const float cxx = yy * ss - ys * ys;
  const float cyy = xx * ss - xs * xs;
  const float css = xx * yy - xy * xy;
  const float cxy = xs * ys - xy * ss;
  const float cxs = xy * ys - xs * yy;
  const float cys = xy * xs - xx * ys;
  const float factor = -1 / (xx * cxx + xy * cxy + xs * cxs);
  Fit fit{factor * (cxx * gx + cxy * gy + cxs * gs), factor * (cxy * gx + cyy * gy + cys * gs),
          factor * (cxs * gx + cys * gy + css * gs)};
  const float peak = centre + (gx * fit.dx + gy * fit.dy + gs * fit.dlevel) / 2;
  fit.is_strong_corner =
      std::abs(peak) >= least_contrast && css > 0 && (xx + yy) * (xx + yy) < edge_ratio * css;
  return fit;
}

/// Moves an extremum to the sample nearest its peak. False if it is dropped.
template <class Dog>
REPRISE_HOST_DEVICE bool settle(const Dog& dog, Sample& sample) {
  constexpr int most_fits = 5;
  for (int attempt = 0; attempt < most_fits; ++attempt) {
    const Fit fit = fit_quadratic(dog, sample);
    const auto within = [&](float limit) {
      return std::abs(fit.dx) < limit && std::abs(fit.dy) < limit && std::abs(fit.dlevel) < limit;
    };
    if (within(0.5F)) return fit.is_strong_corner;
    if (!within(1e6F)) return false;
    sample.column += static_cast<int>(std::rint(fit.dx));
    sample.row += static_cast<int>(std::rint(fit.dy));
    sample.level += static_cast<int>(std::rint(fit.dlevel));
    if (sample.level < 1 || sample.level > intervals ||
        !is_inside_border(dog.octave, sample.column, sample.row))
      return false;
  }
  return false;
}

/// Input pixels for each of an octave's.
REPRISE_HOST_DEVICE inline float pixel_size(int octave) { return static_cast<float>(1 << octave) / 2; }

/// Where doubling puts the first pixel's centre.
constexpr float doubled_origin = -0.25F;

/// The keypoint at a settled sample, without its angle.
template <class Dog>
REPRISE_HOST_DEVICE Keypoint keypoint_at(const Dog& dog, const Sample& sample) {
  const Fit fit = fit_quadratic(dog, sample);
  const float size = pixel_size(sample.octave);
  return {(sample.column + fit.dx) * size + doubled_origin, (sample.row + fit.dy) * size + doubled_origin,
          base_sigma * std::exp2((sample.level + fit.dlevel) / intervals) * size, 0, sample};
}

REPRISE_HOST_DEVICE inline float scale_in_octave(const Keypoint& keypoint) {
  return keypoint.scale / pixel_size(keypoint.sample.octave);
}

}  // namespace reprise::pcasift
