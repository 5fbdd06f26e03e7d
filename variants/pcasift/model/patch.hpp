// Ke's patch, in his two steps: a window turned to the keypoint's angle, then shrunk to 41 by 41.
#pragma once

#include "variants/pcasift/model/extrema.hpp"

namespace reprise::pcasift {

constexpr int patch_side = 41;
constexpr int patch_pixels = patch_side * patch_side;
constexpr int gradient_side = patch_side - 2;
constexpr int gradient_length = 2 * gradient_side * gradient_side;
constexpr float mean_gradient = 100;  ///< What the mean absolute value of the gradients is scaled to.
constexpr int largest_window = 71;

REPRISE_HOST_DEVICE inline int window_side(const Keypoint& keypoint) {
  return std::max(static_cast<int>(20 * scale_in_octave(keypoint)) | 1, int{patch_side});
}

REPRISE_HOST_DEVICE inline float blend(float first, float second, float share) {
  return first + share * (second - first);
}

/// A square of samples one pixel apart, in the keypoint's octave.
struct Window {
  REPRISE_HOST_DEVICE explicit Window(const Keypoint& keypoint)
      : side(window_side(keypoint)),
        centre_x((keypoint.x - doubled_origin) / pixel_size(keypoint.sample.octave)),
        centre_y((keypoint.y - doubled_origin) / pixel_size(keypoint.sample.octave)),
        cosine(std::cos(keypoint.angle)),
        sine(std::sin(keypoint.angle)) {}

  /// Of the sample `u` across and `v` down from the window's centre.
  [[nodiscard]] REPRISE_HOST_DEVICE float x(float u, float v) const {
    return centre_x + (u * cosine + v * sine);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE float y(float u, float v) const {
    return centre_y + (v * cosine - u * sine);
  }

  /// Counted from the window's corner. It is 0 from a pixel outside the image, and the edge's value until
  /// then.
  [[nodiscard]] REPRISE_HOST_DEVICE float sample(const float* level, const Octave& octave, int i,
                                                 int j) const {
    const int half = side / 2;
    float at_x = x(i - half, j - half);
    float at_y = y(i - half, j - half);
    if (!is_near(octave, at_x, at_y)) return 0;
    at_x = std::clamp(at_x, 0.0F, octave.width - 1.0F);
    at_y = std::clamp(at_y, 0.0F, octave.height - 1.0F);
    const int column = std::min(static_cast<int>(at_x), octave.width - 2);
    const int row = std::min(static_cast<int>(at_y), octave.height - 2);
    const float* const corner = level + octave.at(column, row);
    return blend(blend(corner[0], corner[1], at_x - column),
                 blend(corner[octave.pitch], corner[octave.pitch + 1], at_x - column), at_y - row);
  }

  REPRISE_HOST_DEVICE static bool is_near(const Octave& octave, float at_x, float at_y) {
    return at_x > -1 && at_y > -1 && at_x < octave.width && at_y < octave.height;
  }

  int side;
  float centre_x;
  float centre_y;
  float cosine;
  float sine;
};

/// Where a row or column of the patch lies in a window: `share` of the way from `first` to the next.
struct Shrinking {
  REPRISE_HOST_DEVICE Shrinking(int index, int side)
      : first(std::min(index * side / patch_side, side - 2)),
        share(static_cast<float>(index * side - first * patch_side) * (1.0F / patch_side)) {}

  int first;
  float share;
};

/// `window(i, j)` gives a window's samples.
template <class Samples>
REPRISE_HOST_DEVICE float patch_pixel(const Samples& window, int side, int i, int j) {
  const Shrinking across(i, side);
  const Shrinking down(j, side);
  const auto along = [&](int row) {
    return blend(window(across.first, row), window(across.first + 1, row), across.share);
  };
  return blend(along(down.first), along(down.first + 1), down.share);
}

/// Gradient `k` is one pixel of the patch less another. The two directions alternate.
struct GradientTerms {
  REPRISE_HOST_DEVICE explicit GradientTerms(int k) {
    const int centre = (k / 2 / gradient_side + 1) * patch_side + k / 2 % gradient_side + 1;
    const int step = k % 2 == 0 ? 1 : patch_side;
    added = centre + step;
    subtracted = centre - step;
  }

  int added;
  int subtracted;
};

/// What normalises gradients whose absolute values add up to `sum`.
REPRISE_HOST_DEVICE inline float gradient_factor(float sum) {
  return sum > 0 ? mean_gradient * gradient_length / sum : 0;
}

}  // namespace reprise::pcasift
