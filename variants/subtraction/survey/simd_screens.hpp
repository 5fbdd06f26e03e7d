// The searches among the bright pixels of an image, a vector of pixels at a time. Each
// takes one row, writes the columns of the pixels that pass to `places`, and returns their number.
#pragma once

#include <span>

#include "variants/subtraction/passes/sharpness.hpp"

namespace reprise::subtraction::simd {

struct ScannedRow {
  const float* pixels = nullptr;
  const float* coming = nullptr;  ///< A row that will be needed soon, to be fetched meanwhile.
  std::ptrdiff_t pitch = 0;
  const float* levels = nullptr;  ///< Of the sky, for each column.
  float height = 0;               ///< A pixel is bright if it is this far above its level.
  Range columns;                  ///< All of their neighbours must lie inside the image.
};

struct HitScreen {
  /// A spike's nearest neighbours have under this share of its light, by more than `margin`.
  float beside = 0;
  float margin = 0;
  /// A blurred hit lies on a ridge, and one of these finds that it lacks more light than its noise explains.
  std::span<const Glance> glances;
  float tilt = 1;
  float sky_variance = 0;
  float variance_per_light = 0;
};

int list_bright(const ScannedRow& row, int* places);
/// The bright pixels that none of their eight neighbours exceeds.
int list_summits(const ScannedRow& row, int* places);
/// The bright pixels that may be spikes or blurred hits. It allows for its own rounding.
int list_possible_hits(const ScannedRow& row, const HitScreen& screen, int* places);

}  // namespace reprise::subtraction::simd
