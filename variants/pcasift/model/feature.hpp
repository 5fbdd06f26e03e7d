#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "support/host_array.hpp"

namespace reprise::pcasift {

constexpr int descriptor_length = 36;
using Descriptor = std::array<float, descriptor_length>;

/// A sample of the difference-of-Gaussian pyramid.
struct Sample {
  int octave = 0;
  int level = 0;
  int row = 0;
  int column = 0;
  auto operator<=>(const Sample&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// Positions are in the input's pixels, and the first pixel's centre is (0, 0).
struct Keypoint {
  float x = 0;
  float y = 0;
  float scale = 0;
  float angle = 0;  ///< Radians from -pi to pi, anticlockwise as seen on screen.
  Sample sample;    ///< Where its refinement settled.
};

struct alignas(16) Feature {
  Keypoint keypoint;
  Descriptor descriptor;
};

/// An image's keypoints are in order of sample, then of angle.
inline bool comes_before(const Keypoint& first, const Keypoint& second) {
  return first.sample != second.sample ? first.sample < second.sample : first.angle < second.angle;
}

/// The features of a batch, image after image.
using Features = HostArray<Feature>;

}  // namespace reprise::pcasift
