// The rules of the search for substamps, shared by its CPU and GPU forms.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {

/// A pixel's standing in both images together. From Border on, no substamp may hold it.
enum class State : std::uint8_t { Good, NearBad, Border, Bad, NotFinite };

REPRISE_HOST_DEVICE inline State classify(const Planes& planes, const Geometry& geometry, int x, int y) {
  const std::size_t i = geometry.index(x, y);
  if (planes.flags(i) != 0)
    return planes.template_image.is_undefined(i) || planes.science.is_undefined(i) ? State::NotFinite
                                                                                   : State::Bad;
  return geometry.in_border(x, y) ? State::Border : State::Good;
}

/// Marks the good pixels within `reach` of a bad one at (x, y). A pixel inside a bad patch adds nothing to
/// what the patch's edge marks, which keeps the cost of a large patch in proportion to its outline.
REPRISE_HOST_DEVICE inline void mark_near_bad(State* states, const Geometry& geometry, int x, int y,
                                              int reach) {
  const auto is_bad = [&](int i, int j) {
    return i < 0 || j < 0 || i >= geometry.width || j >= geometry.height ||
           states[geometry.index(i, j)] >= State::Bad;
  };
  if (!is_bad(x, y) || (is_bad(x - 1, y) && is_bad(x + 1, y) && is_bad(x, y - 1) && is_bad(x, y + 1))) return;
  for (int j = std::max(y - reach, 0); j <= std::min(y + reach, geometry.height - 1); ++j) {
    for (int i = std::max(x - reach, 0); i <= std::min(x + reach, geometry.width - 1); ++i) {
      if (states[geometry.index(i, j)] == State::Good) states[geometry.index(i, j)] = State::NearBad;
    }
  }
}

inline int near_bad_reach(const Options& options) {
  return static_cast<int>(options.kernel.half_width * options.near_bad_spread) / 2;
}

constexpr int sky_passes = 3;
constexpr int fewest_sky_pixels = 100;

/// The lower quartile, median and upper quartile of a stamp's clipped sky.
struct Sky {
  float lower = 0;
  float median = 0;
  float upper = 0;

  /// The rank, from 0, of quartile 0, 1 or 2 among `count` values.
  REPRISE_HOST_DEVICE static std::size_t rank(int quartile, std::size_t count) {
    return (quartile + 1) * count / 4;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE double floor(double threshold) const {
    return median + threshold * (double{upper} - lower) / 1.35;
  }
  /// Each pass of the scan looks for fainter stars, down to the floor.
  [[nodiscard]] REPRISE_HOST_DEVICE double level(int pass, double threshold, float top) const {
    const double above_sky = std::max(double{top} - median, 0.0);
    return std::max(median + (0.9 - 0.2 * pass) * above_sky, floor(threshold));
  }
};

struct SearchRule {
  double threshold = 0;
  double sigmas = 0;
  int keep = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE int enough() const { return 2 * keep; }
};

struct Find {
  Point centre;
  double rank = 0;  ///< The sum of its box's pixels above the floor.
};

/// One stamp of one image.
struct StampView {
  Geometry geometry;
  const float* pixels;
  const State* states;
  float top;
  Range columns;
  Range rows;

  REPRISE_HOST_DEVICE StampView(const Geometry& layout, const Plane& plane, const State* pixel_states,
                                int stamp)
      : geometry(layout),
        pixels(plane.pixels),
        states(pixel_states),
        top(plane.detector.search_upper),
        columns(layout.stamp_columns(stamp)),
        rows(layout.stamp_rows(stamp)) {}

  [[nodiscard]] REPRISE_HOST_DEVICE float at(int x, int y) const { return pixels[geometry.index(x, y)]; }
  [[nodiscard]] REPRISE_HOST_DEVICE State state(int x, int y) const { return states[geometry.index(x, y)]; }
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_sky(int x, int y) const {
    return state(x, y) == State::Good && !is_zero(at(x, y));
  }

  /// The box around a pixel, cut off at the stamp's edge.
  [[nodiscard]] REPRISE_HOST_DEVICE Range box_columns(int x) const {
    return {std::max(x - geometry.s, columns.first), std::min(x + geometry.s + 1, columns.last)};
  }
  [[nodiscard]] REPRISE_HOST_DEVICE Range box_rows(int y) const {
    return {std::max(y - geometry.s, rows.first), std::min(y + geometry.s + 1, rows.last)};
  }

  /// Whether no substamp may hold the pixel, whatever has been found.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_unfit(float value, State standing) const {
    return standing >= State::Border || value >= top;
  }

  /// Whether a find has claimed any pixel of a rectangle. A find claims its box, apart from the stamp's first
  /// row and column, as it does in HOTPANTS.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_claimed(Range across, Range down, const Find* finds,
                                                    int found) const {
    const auto meets = [&](Range range, int stamp_start, int centre) {
      return std::max({range.first, stamp_start + 1, centre - geometry.s}) <
             std::min(range.last, centre + geometry.s + 1);
    };
    for (int k = 0; k < found; ++k) {
      if (meets(across, columns.first, finds[k].centre.x) && meets(down, rows.first, finds[k].centre.y))
        return true;
    }
    return false;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE bool is_barred(int x, int y, const Find* finds, int found) const {
    return is_unfit(at(x, y), state(x, y)) || is_claimed({x, x + 1}, {y, y + 1}, finds, found);
  }
};

}  // namespace reprise::subtraction
