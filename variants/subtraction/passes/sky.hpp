// The rules that measure an image's sky, and the map of it that other rules read.
#pragma once

#include "variants/subtraction/model/clipping.hpp"
#include "variants/subtraction/model/image_view.hpp"
#include "variants/subtraction/passes/quantile.hpp"

namespace reprise::subtraction {

struct SkyStatistics {
  double level = 0;   ///< The median of the image.
  double spread = 0;  ///< The deviation that its quartiles imply, which includes any gradient.
  double noise = 0;   ///< The scatter of one pixel about its surroundings. It is 0 if there is no good pixel.
  /// The value of one photon, if the sky has so few that each one shows, and otherwise 0. The level is then
  /// the sky's mean.
  double grain = 0;
};

/// A SkyMap without the ownership of its mesh. survey/sky.hpp says what the members mean.
struct SkyView {
  const float* mesh = nullptr;
  int columns = 0;
  int rows = 0;
  float cells_per_column = 0;
  float cells_per_row = 0;
  float scatter = 1;
  float grain = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE float noise() const { return std::max(scatter, grain); }

  [[nodiscard]] REPRISE_HOST_DEVICE float level(Point at) const {
    struct Between {
      int first;
      int second;
      float share;
    };
    const auto locate = [](int pixel, float cells_per_pixel, int cells) {
      const float place =
          std::clamp(static_cast<float>(pixel) * cells_per_pixel - 0.5F, 0.0F, static_cast<float>(cells - 1));
      const int first = static_cast<int>(place);
      return Between{first, std::min(first + 1, cells - 1), place - static_cast<float>(first)};
    };
    const Between across = locate(at.x, cells_per_column, columns);
    const Between down = locate(at.y, cells_per_row, rows);
    const auto in_row = [&](int row) {
      return std::lerp(mesh[row * columns + across.first], mesh[row * columns + across.second], across.share);
    };
    return std::lerp(in_row(down.first), in_row(down.second), down.share);
  }
};

/// Whether the pixels two steps from this one hold no starlight. Its own noise has no part in the answer.
REPRISE_HOST_DEVICE inline bool is_between_stars(const ImageView& image, const SkyView& sky, float level,
                                                 Point at) {
  if (!image.has_room(at, 2)) return false;
  const float sum = image.at(at.x - 2, at.y) + image.at(at.x + 2, at.y) + image.at(at.x, at.y - 2) +
                    image.at(at.x, at.y + 2);
  return sum / 4 < level + sky.scatter;
}

/// Part `k` of a length that is cut into `count` parts.
REPRISE_HOST_DEVICE inline Range part_of(int length, int count, int k) {
  return {k * length / count, (k + 1) * length / count};
}

/// The sky's level in one cell of the mesh.
struct LevelOfCell {
  static constexpr int step = 5;
  ImageView image;
  int columns;
  int rows;
  SkyStatistics whole;
  float* scratch = nullptr;  ///< It has room() for each cell.

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t room() const {
    return static_cast<std::size_t>(image.width / columns / step + 1) * (image.height / rows / step + 1);
  }

  REPRISE_HOST_DEVICE float operator()(std::size_t cell) const {
    const Range across = part_of(image.width, columns, static_cast<int>(cell) % columns);
    const Range down = part_of(image.height, rows, static_cast<int>(cell) / columns);
    float* const __restrict values = scratch + cell * room();
    std::size_t count = 0;
    for (int y = down.first; y < down.last; y += step) {
      prefetch_lines(image.row_below(y, 3 * step) + across.first, across.size());
      for (int x = across.first; x < across.last; x += step) {
        values[count] = image.at(x, y);
        count += image.flags({x, y}) == 0 ? 1 : 0;
      }
    }
    if (count < 20) return static_cast<float>(whole.level);
    const float median = quantile_in_place(values, count, 0.5);
    if (whole.grain == 0) return median;
    // The median of a few photons is a whole number of them, and most often 0.
    Moments kept;
    for (std::size_t k = 0; k < count; ++k) {
      if (std::abs(double{values[k]} - median) < 2.5 * std::max(whole.grain, 1.5 * whole.noise))
        kept.add(values[k]);
    }
    return static_cast<float>(kept.sum / kept.count);
  }
};

REPRISE_HOST_DEVICE inline std::array<Point, 8> compass() {
  return {{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};
}

struct SurroundedPixel {
  float value = NAN;  ///< It stays NaN if the pixel is masked, or if it or one around it cannot be light.
  float around = 0;   ///< The mean of 16 pixels around it.
};

struct ReadSurroundedPixel {
  ImageView image;
  EvenSample sample;

  REPRISE_HOST_DEVICE SurroundedPixel operator()(std::size_t k) const {
    if (k + 8 < sample.size()) image.prefetch_around(sample[k + 8], 2);
    const Point at = sample[k];
    float sum = 0;
    for (const Point step : compass()) sum += image.at(moved(at, step)) + image.at(moved(at, step, 2));
    if (image.mask(at) != 0 || !(std::abs(sum) + std::abs(image.at(at)) < beyond_any_light)) return {};
    return {image.at(at), sum / 16};
  }
};

struct PixelStep {
  float height = 0;             ///< Above the pixel beside it.
  bool stands_on_flat = false;  ///< Whether its eight neighbours have one value.
};

struct ReadPixelStep {
  ImageView image;
  EvenSample sample;

  REPRISE_HOST_DEVICE PixelStep operator()(std::size_t k) const {
    if (k + 8 < sample.size()) image.prefetch_around(sample[k + 8], 1);
    const Point at = sample[k];
    const float beside = image.at(at.x + 1, at.y);
    bool is_flat = true;
    for (const Point step : compass()) is_flat = is_flat && image.at(moved(at, step)) == beside;
    return {image.at(at) - beside, is_flat};
  }
};

/// The pixels that stand `height` above the sky, and are `inset` or more from the edge.
struct BrightPixels {
  static constexpr int side = 32;  ///< The sky counts as level within a square.
  ImageView image;
  SkyView sky;
  float height;
  int inset;

  [[nodiscard]] REPRISE_HOST_DEVICE float level(Point at) const { return sky.level(middle_of_square(at)); }

  [[nodiscard]] REPRISE_HOST_DEVICE Point middle_of_square(Point at) const {
    const auto middle = [&](int pixel, int length) {
      const int first = inset + (pixel - inset) / side * side;
      return (first + std::min(first + side, length - inset)) / 2;
    };
    return {middle(at.x, image.width), middle(at.y, image.height)};
  }
};

/// Whether a pixel is bright, and passes `test(point, level)`.
template <class Test>
struct IsBrightAnd {
  BrightPixels bright;
  Test test;

  REPRISE_HOST_DEVICE bool operator()(int x, int y) const {
    if (!bright.image.has_room({x, y}, bright.inset)) return false;
    const float level = bright.level({x, y});
    return bright.image.at(x, y) > level + bright.height && test({x, y}, level);
  }
};

}  // namespace reprise::subtraction
