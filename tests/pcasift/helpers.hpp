#pragma once

#include "datasets/generators/dead_leaves.hpp"
#include "tests/support/variants.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::test {

using namespace pcasift;

template <class Shade>
Image<float> painted(int width, int height, Shade shade) {
  Image<float> image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) image.at(x, y) = static_cast<float>(shade(x, y));
  }
  return image;
}

inline Image<float> scene(int width, int height, int seed = 1, double detail = 2) {
  return dead_leaves(width, height, detail, seed, 0);
}

/// A quarter turn anticlockwise, as seen on screen.
inline Image<float> turned(const Image<float>& image) {
  return painted(image.height, image.width, [&](int x, int y) { return image.at(image.width - 1 - y, x); });
}

/// Blobs six pixels apart, nearly each of which is a keypoint.
inline Image<float> crowded(int width, int height) {
  const Image<float> unevenness = scene(width, height);
  return painted(width, height, [&](int x, int y) {
    return 0.4 + 0.3 * std::sin(0.55 * x) * std::sin(0.53 * y) + 0.2 * unevenness.at(x, y);
  });
}

inline PcaSift::Input batch_of(const std::vector<Image<float>>& images) {
  PcaSift::Input input{.projection = trained_projection()};
  for (const Image<float>& image : images) input.add(image);
  return input;
}

}  // namespace reprise::test
