// A keypoint's angles are the peaks of a histogram of the gradients around it.
#pragma once

#include <numbers>

#include "variants/pcasift/model/extrema.hpp"

namespace reprise::pcasift {

constexpr int angle_bins = 36;
constexpr float pi = std::numbers::pi_v<float>;
constexpr float least_peak_share = 0.8F;

/// The pixels that vote, all four limits included, and their weights.
struct Neighbourhood {
  REPRISE_HOST_DEVICE Neighbourhood(const Octave& octave, const Keypoint& keypoint) {
    const float scale = scale_in_octave(keypoint);
    const int radius = static_cast<int>(std::rint(4.5F * scale));
    left = std::max(keypoint.sample.column - radius, 1);
    right = std::min(keypoint.sample.column + radius, octave.width - 2);
    top = std::max(keypoint.sample.row - radius, 1);
    bottom = std::min(keypoint.sample.row + radius, octave.height - 2);
    falloff = -1 / (2 * 1.5F * 1.5F * scale * scale);
  }

  int left;
  int right;
  int top;
  int bottom;
  float falloff;  ///< A weight is exp(falloff * distance^2).
};

/// `up` is the pixel above less the one below.
REPRISE_HOST_DEVICE inline int angle_bin(float rightward, float up) {
  return static_cast<int>(std::rint(angle_bins * (std::atan2(up, rightward) + pi) / (2 * pi))) % angle_bins;
}

/// The slopes at which bins meet in the first octant: the tangents of 5, 15, 25 and 35 degrees.
constexpr float bin_edge(int k) {
  return std::array{0.0874886635F, 0.267949192F, 0.466307658F, 0.700207538F}[k];
}

/// The same bin, by comparisons alone.
REPRISE_HOST_DEVICE inline int angle_bin_by_slopes(float rightward, float up) {
  const float lesser = std::min(std::abs(rightward), std::abs(up));
  const float greater = std::max(std::abs(rightward), std::abs(up));
  int steps = 0;
  REPRISE_UNROLL
  for (int k = 0; k < 4; ++k) steps += lesser > greater * bin_edge(k) ? 1 : 0;
  steps = std::abs(up) > std::abs(rightward) ? 9 - steps : steps;
  steps = rightward < 0 ? 18 - steps : steps;
  steps = up < 0 ? 18 - steps : 18 + steps;
  return steps == angle_bins ? 0 : steps;
}

/// A bin after smoothing twice by (1/4, 1/2, 1/4). `bin` may be one past either end.
template <class Count>
REPRISE_HOST_DEVICE float smoothed_bin(const Count* histogram, int bin) {
  const auto at = [&](int step) {
    return static_cast<float>(histogram[(bin + step + angle_bins) % angle_bins]);
  };
  return (at(-2) + at(2) + 4 * (at(-1) + at(1)) + 6 * at(0)) / 16;
}

/// A smoothed bin between its neighbours.
struct Peak {
  template <class Count>
  REPRISE_HOST_DEVICE Peak(const Count* histogram, int place)
      : bin(place),
        before(smoothed_bin(histogram, bin - 1)),
        height(smoothed_bin(histogram, bin)),
        after(smoothed_bin(histogram, bin + 1)) {}

  [[nodiscard]] REPRISE_HOST_DEVICE bool counts(float highest) const {
    return height > before && height > after && height >= least_peak_share * highest;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE float angle() const {
    const float place = bin + (before - after) / (2 * ((before - height) + (after - height)));
    return (place < 0 ? place + angle_bins : place) * (2 * pi / angle_bins) - pi;
  }

  int bin;
  float before;
  float height;
  float after;
};

/// Appends a copy of `keypoint` for each peak, in order of angle.
inline void add_orientations(Keypoint keypoint, const std::array<float, angle_bins>& histogram,
                             std::vector<Keypoint>& keypoints) {
  float highest = 0;
  for (int bin = 0; bin < angle_bins; ++bin) highest = std::max(highest, smoothed_bin(histogram.data(), bin));
  const auto first = std::ssize(keypoints);
  for (int bin = 0; bin < angle_bins; ++bin) {
    if (smoothed_bin(histogram.data(), bin) < least_peak_share * highest) continue;
    const Peak peak(histogram.data(), bin);
    if (!peak.counts(highest)) continue;
    keypoint.angle = peak.angle();
    keypoints.push_back(keypoint);
  }
  std::sort(keypoints.begin() + first, keypoints.end(), comes_before);
}

}  // namespace reprise::pcasift
