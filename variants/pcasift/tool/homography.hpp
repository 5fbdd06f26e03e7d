// The known map from one image to another, against which matches are scored.
#pragma once

#include <optional>
#include <span>

#include "support/files.hpp"
#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

class Homography {
 public:
  /// Nine numbers, row by row. Throws InputError.
  explicit Homography(const Path& path);

  /// Pixels from where `first` lands to `second`.
  [[nodiscard]] double miss(const Keypoint& first, const Keypoint& second) const;

  /// Of the keypoints of `first` that land in an image of this size, the share with one of `second` within
  /// `tolerance`. Empty if none lands there.
  [[nodiscard]] std::optional<double> repeatability(std::span<const Feature> first,
                                                    std::span<const Feature> second, int width, int height,
                                                    double tolerance) const;

 private:
  [[nodiscard]] std::array<double, 2> map(const Keypoint& keypoint) const;

  std::array<double, 9> entries_{};
};

}  // namespace reprise::pcasift
