// The rules that find the peaks of stars, and measure their widths.
#pragma once

#include <numbers>
#include <optional>

#include "variants/subtraction/passes/sky.hpp"

namespace reprise::subtraction {

constexpr double sigmas_in_width = 2.3548;  ///< A Gaussian's full width at half its height.

struct Star {
  double x = 0;
  double y = 0;
  double peak = 0;        ///< Its height above the sky, in units of the sky's noise.
  double width = 0;       ///< The full width at half that height, in pixels.
  double wing = 0;        ///< The share of that height that is left at 1.5 widths. A Gaussian has 0.2% there.
  double elongation = 1;  ///< The greatest of its widths along four axes, over the least.

  [[nodiscard]] REPRISE_HOST_DEVICE Point pixel() const {
    return {static_cast<int>(std::lround(x)), static_cast<int>(std::lround(y))};
  }
};

REPRISE_HOST_DEVICE inline double length_of(Point axis) {
  return axis.x * axis.y == 0 ? 1 : std::numbers::sqrt2;
}

/// A star lights the neighbours of its peak on every side, and its corners about as the product of its sides.
struct IsPeak {
  ImageView exposure;
  ImageView shown;  ///< The exposure itself, or a smoothed copy.
  float noise;      ///< That of `shown`.

  REPRISE_HOST_DEVICE bool operator()(Point at, float level) const {
    const float peak = shown.at(at) - level;
    std::array<float, 4> shares{};
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const float ahead = shown.at(moved(at, four_axes()[k]));
      const float behind = shown.at(moved(at, four_axes()[k], -1));
      if (ahead > shown.at(at) || behind > shown.at(at)) return false;
      shares[k] = ((ahead + behind) / 2 - level) / peak;
    }
    const float least_corner = 0.3F * shares[0] * shares[1] - 2 * (noise / peak);
    const float least_side = std::max(0.08F, 1.5F * (noise / peak));
    return shares[0] > least_side && shares[1] > least_side && shares[2] > least_corner &&
           shares[3] > least_corner && exposure.flags(at) == 0;
  }
};

/// The first few of some peaks that can be measured as stars.
struct FirstStars {
  using Item = Range;  ///< Of `peaks`.
  struct Found {
    std::array<Star, 4> stars;
    int count = 0;
  };
  ImageView exposure;
  ImageView shown;
  SkyView sky;
  const Point* peaks;

  REPRISE_HOST_DEVICE Found operator()(Range tried) const {
    Found found;
    for (int k = tried.first; k < tried.last && found.count < static_cast<int>(found.stars.size()); ++k) {
      if (const std::optional<Star> star = measure(peaks[k])) found.stars[found.count++] = *star;
    }
    return found;
  }

 private:
  // The steps from the peak to where the light falls to `half`. Empty if the ray meets saturation or the
  // edge.
  [[nodiscard]] REPRISE_HOST_DEVICE std::optional<double> ray(Point peak, Point step, float half) const {
    constexpr int longest = 50;
    float inner = shown.at(peak);
    for (int k = 1, last_good = 0; k <= longest; ++k) {
      const Point at = moved(peak, step, k);
      if (!shown.has_room(at) || (exposure.flags(at) & (bits::too_high | bits::padding)) != 0) break;
      if (exposure.flags(at) != 0) continue;
      const float outer = shown.at(at);
      if (outer <= half)
        return last_good + static_cast<float>(k - last_good) * (inner - half) / (inner - outer);
      inner = outer;
      last_good = k;
    }
    return std::nullopt;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE std::optional<Star> measure(Point peak) const {
    const float level = sky.level(peak);
    const float top = shown.at(peak);
    if (top <= level) return std::nullopt;
    std::array<double, 4> widths{};
    std::array<double, 4> middles{};
    for (std::size_t k = 0; k < widths.size(); ++k) {
      const Point step = four_axes()[k];
      const auto ahead = ray(peak, step, (top + level) / 2);
      const auto behind = ray(peak, {-step.x, -step.y}, (top + level) / 2);
      if (!ahead || !behind) return std::nullopt;
      widths[k] = (*ahead + *behind) * length_of(step);
      middles[k] = (*ahead - *behind) / 2;
    }
    const auto ranked = [&](int rank) { return quantile_in_place(widths.data(), widths.size(), rank / 3.0); };
    // A neighbour widens the star along some axes, so a narrow one stands for it.
    const double width = ranked(1);
    if (!is_highest_within(peak, static_cast<int>(std::ceil(width / 2)))) return std::nullopt;
    const auto offset = [&](double middle) { return std::clamp(middle, -width / 4, width / 4); };
    return Star{peak.x + offset(middles[0]),
                peak.y + offset(middles[1]),
                (top - level) / sky.noise(),
                width,
                light_around(peak, 1.5 * width, level) / (top - level),
                ranked(3) / ranked(0)};
  }

  [[nodiscard]] REPRISE_HOST_DEVICE double light_around(Point peak, double radius, float level) const {
    std::array<float, 16> values{};
    std::size_t count = 0;
    for (int k = 0; k < 16; ++k) {
      const double angle = k * std::numbers::pi / 8;
      const Point at{peak.x + static_cast<int>(std::lround(radius * std::cos(angle))),
                     peak.y + static_cast<int>(std::lround(radius * std::sin(angle)))};
      if (shown.has_room(at) && exposure.flags(at) == 0) values[count++] = shown.at(at) - level;
    }
    return count == 0 ? 0 : quantile_in_place(values.data(), count, 0.5);
  }

  // Noise puts several summits on a wide star. Of equal ones, the first counts.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_highest_within(Point peak, int reach) const {
    const float* top = &shown.at(peak);
    const Rectangle area = shown.around(peak, reach);
    for (int y = area.rows.first; y < area.rows.last; ++y) {
      for (int x = area.columns.first; x < area.columns.last; ++x) {
        const float* other = &shown.at(x, y);
        if ((*other > *top || (*other == *top && other < top)) && exposure.flags({x, y}) == 0) return false;
      }
    }
    return true;
  }
};

struct SkyForBadPixels {
  ImageView exposure;
  SkyView sky;
  float* result;

  REPRISE_HOST_DEVICE void operator()(int x, int y) const {
    result[exposure.index({x, y})] = exposure.flags({x, y}) != 0 ? sky.level({x, y}) : exposure.at(x, y);
  }
};

/// A binomial filter with a sigma of one pixel, along one axis.
struct Blur {
  ImageView image;
  Point axis;
  float* result;

  REPRISE_HOST_DEVICE void operator()(int x, int y) const {
    const std::array<float, 5> taps{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};
    float sum = 0;
    REPRISE_UNROLL
    for (int k = 0; k < 5; ++k) {
      const Point at = moved({x, y}, axis, k - 2);
      sum += taps[k] * image.at(std::clamp(at.x, 0, image.width - 1), std::clamp(at.y, 0, image.height - 1));
    }
    result[image.index({x, y})] = sum;
  }
};

/// For each of four axes, the square of the width of the Gaussian that falls as steeply from its top as a
/// star does. It is infinite where the pixels do not show that.
struct SquaredCoreWidths {
  using Item = Star;
  ImageView exposure;
  SkyView sky;
  double seeing;

  REPRISE_HOST_DEVICE std::array<double, 4> operator()(const Star& star) const {
    const Point centre = star.pixel();
    const float level = sky.level(centre);
    const auto light = [&](Point at) {
      return exposure.has_room(at) && exposure.flags(at) == 0 ? exposure.at(at) - level : NAN;
    };
    std::array<double, 4> squares{};
    double* square = squares.data();
    for (const Point axis : four_axes()) {
      const double length = length_of(axis);
      const int count = std::max(static_cast<int>(std::lround(0.45 * seeing / length)), 1);
      // A line across the axis has less noise than one pixel, and the same fall.
      double middle = 0;
      double sides = 0;
      const int half = static_cast<int>(0.25 * seeing / length);
      for (int k = -half; k <= half; ++k) {
        const Point at = moved(centre, {-axis.y, axis.x}, k);
        middle += light(at);
        sides += (light(moved(at, axis, count)) + light(moved(at, axis, -count))) / 2;
      }
      const bool falls = sides > 0 && sides < middle;
      *square++ =
          falls ? squared(sigmas_in_width * count * length) / (2 * std::log(middle / sides)) : INFINITY;
    }
    return squares;
  }
};

}  // namespace reprise::subtraction
