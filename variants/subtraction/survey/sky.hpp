// The level and the noise of an image's sky.
#pragma once

#include <vector>

#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// The value below which `share` of the values lie. There must be at least one.
double quantile(std::vector<double> values, double share);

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
bool is_between_stars(const Image<float>& image, const SkyMap& sky, float level, Point at);

/// Calls `visit(x, y, level)` for the pixels that stand `sigmas` above the sky, in a rectangle.
template <class Visit>
void for_bright_pixels(const Image<float>& image, const SkyMap& sky, float sigmas, Range columns, Range rows,
                       Visit visit) {
  constexpr int run = 32;
  for (int top = rows.first; top < rows.last; top += run) {
    for (int left = columns.first; left < columns.last; left += run) {
      const int right = std::min(left + run, columns.last);
      const int bottom = std::min(top + run, rows.last);
      const float level = sky.level((left + right) / 2, (top + bottom) / 2);
      const float floor = level + sigmas * sky.noise();
      for (int y = top; y < bottom; ++y) {
        const float* row = &image.at(0, y);
        int bright = 0;  // Counting first vectorises, and most runs have none.
        for (int x = left; x < right; ++x) bright += row[x] > floor ? 1 : 0;
        for (int x = left; bright > 0 && x < right; ++x) {
          if (row[x] > floor) visit(x, y, level);
        }
      }
    }
  }
}

}  // namespace reprise::subtraction
