// From a picture's samples to grey values, which run from 0 for black to 1 for white.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/image.hpp"
#include "datasets/picture_samples.hpp"

namespace reprise {

/// In thousandths of a sample, so that equal shades give equal values whatever their depth. Compile its
/// callers without fused multiply-adds, so that every processor rounds alike.
template <class T>
REPRISE_HOST_DEVICE double shade_of(const T* pixel, bool is_rgb) {
  return is_rgb ? 299.0 * pixel[0] + 587.0 * pixel[1] + 114.0 * pixel[2] : 1000.0 * pixel[0];
}

REPRISE_HOST_DEVICE inline double grey_within(double shade, ShadeRange range) {
  return (shade - 1000 * range.black) / (1000 * (range.white - range.black));
}

/// NaN becomes black.
REPRISE_HOST_DEVICE inline float clamped_grey(double grey) {
  return grey > 0 ? static_cast<float>(grey < 1 ? grey : 1) : 0;
}

/// Samples with no alpha and no palette, whose range is known.
struct OpaqueSamples {
  const void* data = nullptr;
  VoxelType type = VoxelType::U8;
  bool is_rgb = false;
  std::int64_t pixels = 0;
  ShadeRange range;

  /// `T` is the type of a sample.
  template <class T>
  [[nodiscard]] REPRISE_HOST_DEVICE float grey_at(std::int64_t pixel) const {
    return clamped_grey(
        grey_within(shade_of(static_cast<const T*>(data) + pixel * (is_rgb ? 3 : 1), is_rgb), range));
  }
};

/// Writes every pixel's grey, on all threads.
void write_greys(const OpaqueSamples& samples, float* greys);

struct GreyOptions {
  /// Whether to ignore transparency, and to take unsigned samples in the whole range of their format.
  bool as_stored = false;
  std::optional<ShadeRange> range;  ///< If this is empty, it is found as shade_range.hpp describes.
};

/// Lays the picture over white where it is transparent. Each note starts with `name`.
Image<float> grey_image(const PictureSamples& picture, const GreyOptions& options, const std::string& name,
                        std::vector<std::string>& notes);

/// With `stretch`, spreads all but the extreme shades from black to white. Without it, calls note_if_dull().
void judge_contrast(Image<float>& image, bool stretch, const std::string& name,
                    std::vector<std::string>& notes);

/// `span` is the share of the range from black to white that a picture's shades cover.
void note_if_dull(double span, const std::string& name, std::vector<std::string>& notes);

}  // namespace reprise
