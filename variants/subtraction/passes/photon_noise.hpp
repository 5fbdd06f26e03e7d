// The rules that measure an exposure's noise from its pixels, and that make noise images.
#pragma once

#include "variants/subtraction/model/image_view.hpp"
#include "variants/subtraction/passes/quantile.hpp"

namespace reprise::subtraction {

/// The noise of a pixel from the second differences around it, which shows a part that is noisier than the
/// rest.
REPRISE_HOST_DEVICE inline float scatter_around(const ImageView& image, Point centre, int reach) {
  Rectangle area = image.around(centre, reach);
  area.columns = {std::max(area.columns.first, 2), std::min(area.columns.last, image.width - 1)};
  const auto for_each_bend = [&](auto take) {
    take(0.0F);
    for_each_point(area, [&](Point at) {
      const float bend = image.at(at.x - 1, at.y) - 2 * image.at(at) + image.at(at.x + 1, at.y);
      if (is_finite(bend)) take(std::abs(bend));
    });
  };
  return static_cast<float>(quantile_of(for_each_bend, 0.4) / 1.28);
}

/// The light of four pixels near a good one, or NaN for one that is not good. No filter of the test of
/// sharpness has those four, so choosing by them does not bias its noise.
struct LightNearby {
  ImageView image;
  EvenSample sample;

  REPRISE_HOST_DEVICE float operator()(std::size_t k) const {
    const Point at = sample[k];
    const float light = image.at(at.x + 4, at.y + 2) + image.at(at.x - 2, at.y + 4) +
                        image.at(at.x - 4, at.y - 2) + image.at(at.x + 2, at.y - 4);
    return image.is_good(at) ? light : NAN;
  }
};

/// A fourth difference along both axes, which leaves little of a faint star but its noise.
REPRISE_HOST_DEVICE inline float twist_at(const ImageView& image, Point at) {
  const std::array<float, 5> taps{1, -4, 6, -4, 1};
  float sum = 0;
  REPRISE_UNROLL
  for (int k = 0; k < 25; ++k)
    sum += taps[k % 5] * taps[k / 5] * image.at(at.x + k % 5 - 2, at.y + k / 5 - 2);
  return sum / 70;
}

struct Roughness {
  float step = 0;  ///< The difference of two pixels that are four apart.
  float twist = 0;
};

struct MeasureRoughness {
  using Item = Point;
  ImageView image;

  REPRISE_HOST_DEVICE Roughness operator()(Point at) const {
    return {image.at(at.x - 2, at.y) - image.at(at.x + 2, at.y), twist_at(image, at)};
  }
};

struct NoiseFromLight {
  const float* pixels;
  double level;
  double sky_variance;
  double per_light;
  float* noise;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const {
    const double light = std::abs(pixels[i]) < beyond_any_light ? pixels[i] - level : 0;
    noise[i] = static_cast<float>(std::sqrt(std::max(sky_variance + light * per_light, sky_variance / 20)));
  }
};

/// Scales a noise image that came from weights, and adds the noise of the stars' light.
struct NoiseFromWeights {
  Layers exposure;
  double scale;
  double level;
  double gain;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const {
    const double starlight = std::max(exposure.pixels[i] - level, 0.0);
    exposure.noise[i] = static_cast<float>(std::sqrt(squared(scale * exposure.noise[i]) + starlight / gain));
  }
};

}  // namespace reprise::subtraction
