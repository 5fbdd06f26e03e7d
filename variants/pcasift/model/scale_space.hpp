// The Gaussian pyramid: its blurs, and where its images lie in memory. x runs right and y down, with pixel
// centres at whole numbers.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "support/host_device.hpp"

namespace reprise::pcasift {

constexpr int intervals = 3;  ///< Levels 1 to 3 of an octave hold keypoints, and level 3 starts the next.
constexpr int gaussian_levels = intervals + 3;
constexpr int difference_levels = intervals + 2;
constexpr float base_sigma = 1.6F;

/// One image of a batch whose pixels lie end to end.
struct Frame {
  std::int64_t offset = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t pixels() const { return std::int64_t{width} * height; }
  [[nodiscard]] std::int64_t end() const { return offset + pixels(); }
};

constexpr int largest_blur_radius = 12;

/// How far the blur reaches that makes a level from the one before, or level 0 from the doubled image.
constexpr int blur_radius(int level) { return std::array{5, 5, 6, 8, 10, largest_blur_radius}[level]; }

struct Blur {
  int radius = 0;
  std::array<float, largest_blur_radius + 1> weights{};  ///< From the centre outwards.
};

Blur blur_for(int level);

/// Doubled pixel u reads the input at u / 2 - 1/4: three parts of pixel u / 2, and one part of this one.
REPRISE_HOST_DEVICE inline int second_source(int doubled, int size) {
  return std::clamp(doubled / 2 + doubled % 2 * 2 - 1, 0, size - 1);
}

REPRISE_HOST_DEVICE inline float doubled_pixel(const float* pixels, int width, int height, int u, int v) {
  const auto along = [&](int y) {
    const float* const row = pixels + std::int64_t{y} * width;
    return 0.75F * row[u / 2] + 0.25F * row[second_source(u, width)];
  };
  return 0.75F * along(v / 2) + 0.25F * along(second_source(v, height));
}

/// The images of one size. A stack holds the same number of them for every octave of a Layout.
struct Octave {
  std::int64_t offset = 0;  ///< The floats before it in a stack of one level.
  std::int64_t plane = 0;   ///< Floats from one level to the next.
  int width = 0;
  int height = 0;
  int pitch = 0;
  int number = 0;  ///< 0 is the doubled image.
  int frame = 0;
  int first_line = 0;  ///< Lines number the rows of levels 1 to 3, through the whole Layout.

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t start(int level, int levels = gaussian_levels) const {
    return offset * levels + plane * level;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t at(int x, int y) const {
    return std::int64_t{y} * pitch + x;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE int line(int level, int row) const {
    return first_line + (level - 1) * height + row;
  }
};

constexpr int most_octaves = 14;

/// The pyramids of some images, one after another.
struct Layout {
  explicit Layout(std::span<const Frame> images);

  /// Whether the octave after `octaves[index]` is made from it.
  [[nodiscard]] bool continues(std::size_t index) const {
    return index + 1 < octaves.size() && octaves[index + 1].number > 0;
  }

  std::vector<Frame> frames;
  std::vector<Octave> octaves;
  std::vector<int> frame_lines;  ///< Each frame's first line, and then the number of lines.
  std::int64_t floats = 0;       ///< The floats that one level of all the octaves takes.
};

/// Runs of consecutive frames that have at most `pixels` together, or are one frame.
std::vector<Layout> group_frames(std::span<const Frame> frames, std::int64_t pixels);

}  // namespace reprise::pcasift
