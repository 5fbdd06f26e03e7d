// The samples of one picture in memory, whether a file or a caller's array gave them.
#pragma once

#include <array>
#include <span>

#include "datasets/volume.hpp"

namespace reprise {

/// What the samples of one pixel are: grey or red, green and blue, then any alpha, then any others.
struct Channels {
  enum class Alpha : char { None, Straight, Premultiplied };

  int count = 1;
  bool rgb = false;
  Alpha alpha = Alpha::None;
  bool lossy = false;  ///< The compression may leave a grey pixel with channels that differ a little.

  /// This is also the index of alpha.
  [[nodiscard]] int colours() const { return rgb ? 3 : 1; }
};

struct PictureSamples {
  const void* data = nullptr;  ///< Pixel by pixel, in rows.
  VoxelType type = VoxelType::U8;
  char kind =
      'u';  ///< What they were before they got that type: 'u' for unsigned, 'i' for signed, 'f' for real.
  int width = 0;
  int height = 0;
  Channels channels;
  double white = 255;  ///< The largest value that unsigned samples may have.
  bool zero_is_white = false;
  /// Red, green, blue and alpha for every label. If there are any, the first channel holds labels.
  std::span<const std::array<std::uint8_t, 4>> palette;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{width} * height; }
};

/// The values of a picture's samples that are shown as black and as white.
struct ShadeRange {
  double black = 0;
  double white = 1;
  bool operator==(const ShadeRange&) const = default;
};

}  // namespace reprise
