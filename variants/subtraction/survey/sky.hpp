// The level and the noise of an image's sky.
#pragma once

#include <vector>

#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/survey/quantile.hpp"

namespace reprise::subtraction {

struct SkyStatistics {
  double level = 0;   ///< The median of the image.
  double spread = 0;  ///< The deviation that its quartiles imply, which includes any gradient.
  double noise = 0;   ///< The scatter of one pixel about its surroundings. It is 0 if there is no good pixel.
  /// The value of one photon, if the sky has so few that each one shows, and otherwise 0. The level is then
  /// the sky's mean.
  double grain = 0;
};

/// Samples the pixels that are numbers and are not masked. It does not use the detector, so it can serve to
/// describe one.
SkyStatistics measure_sky_statistics(const Exposure& exposure);

/// The sky's level over the image, from the medians of a coarse mesh.
class SkyMap {
 public:
  SkyMap() = default;
  explicit SkyMap(const Exposure& exposure);

  [[nodiscard]] float level(int x, int y) const;
  /// The unit in which a pixel stands out: the sky's scatter, or one photon if that is more. It is never 0.
  [[nodiscard]] float noise() const { return std::max(scatter_, grain_); }
  /// The standard deviation of a pixel, which gives that of a sum of many. It is never 0.
  [[nodiscard]] float scatter() const { return scatter_; }
  /// The value of one photon, if the sky consists of single photons, and otherwise 0.
  [[nodiscard]] float grain() const { return grain_; }
  /// Whether the sky consists of single photons.
  [[nodiscard]] bool is_counted() const { return grain_ > 0; }
  [[nodiscard]] bool has_noise() const { return has_noise_; }

 private:
  Image<float> mesh_;
  float cells_per_column_ = 0;
  float cells_per_row_ = 0;
  float scatter_ = 1;
  float grain_ = 0;
  bool has_noise_ = false;
};

/// Whether the pixels two steps from this one hold no starlight. Its own noise has no part in the answer.
inline bool is_between_stars(const Image<float>& image, const SkyMap& sky, float level, Point at) {
  if (at.x < 2 || at.y < 2 || at.x + 2 >= image.width || at.y + 2 >= image.height) return false;
  const float sum = image.at(at.x - 2, at.y) + image.at(at.x + 2, at.y) + image.at(at.x, at.y - 2) +
                    image.at(at.x, at.y + 2);
  return sum / 4 < level + sky.scatter();
}

}  // namespace reprise::subtraction
