// The pixels that draw lines and keypoints. `plot(x, y)` may be given ones outside the picture.
#pragma once

#include "variants/pcasift/model/orientation.hpp"

namespace reprise::pcasift {

template <class Plot>
void trace_line(float x, float y, float to_x, float to_y, Plot plot) {
  const int steps = 1 + static_cast<int>(std::max(std::abs(to_x - x), std::abs(to_y - y)));
  for (int step = 0; step <= steps; ++step) {
    const float share = static_cast<float>(step) / steps;
    plot(std::lround(std::lerp(x, to_x, share)), std::lround(std::lerp(y, to_y, share)));
  }
}

/// A circle of twice its scale, with a radius at its angle.
template <class Plot>
void trace_keypoint(const Keypoint& keypoint, Plot plot) {
  constexpr int sides = 24;
  const auto rim = [&](int corner) {
    const float angle = keypoint.angle + 2 * pi * corner / sides;
    return std::pair{keypoint.x + 2 * keypoint.scale * std::cos(angle),
                     keypoint.y - 2 * keypoint.scale * std::sin(angle)};
  };
  std::pair from{keypoint.x, keypoint.y};
  for (int corner = 0; corner <= sides; ++corner) {
    trace_line(from.first, from.second, rim(corner).first, rim(corner).second, plot);
    from = rim(corner);
  }
}

}  // namespace reprise::pcasift
