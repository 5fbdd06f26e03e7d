// An exposure or a difference, as the passes read it. Its pixels may lie in either memory.
#pragma once

#include <array>
#include <vector>

#include "support/prefetch.hpp"
#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {

struct Rectangle {
  Range columns;
  Range rows;
};

/// Calls `visit(point)`, row by row.
template <class Visit>
REPRISE_HOST_DEVICE void for_each_point(Rectangle area, Visit visit) {
  for (int y = area.rows.first; y < area.rows.last; ++y) {
    for (int x = area.columns.first; x < area.columns.last; ++x) visit(Point{x, y});
  }
}

REPRISE_HOST_DEVICE inline Point moved(Point at, Point step, int count = 1) {
  return {at.x + count * step.x, at.y + count * step.y};
}

/// The steps along a row, a column and the two diagonals.
REPRISE_HOST_DEVICE inline std::array<Point, 4> four_axes() { return {{{1, 0}, {0, 1}, {1, 1}, {1, -1}}}; }

REPRISE_HOST_DEVICE inline double squared(double value) { return value * value; }

struct ImageView {
  int width = 0;
  int height = 0;
  Plane plane;
  bool is_difference = false;
  /// The arrays of a cut-out start at this pixel, and have shorter rows. Points are still the whole image's.
  Point origin{};
  int pitch = width;

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t size() const {
    return static_cast<std::size_t>(width) * height;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t index(Point at) const {
    return static_cast<std::size_t>(at.y - origin.y) * pitch + (at.x - origin.x);
  }
  /// The pixel with this number in the whole image.
  [[nodiscard]] REPRISE_HOST_DEVICE Point point(std::size_t i) const {
    return {static_cast<int>(i % width), static_cast<int>(i / width)};
  }
  /// Whether the square that reaches this far from a pixel lies inside the image.
  [[nodiscard]] REPRISE_HOST_DEVICE bool has_room(Point at, int reach = 0) const {
    return at.x >= reach && at.y >= reach && at.x + reach < width && at.y + reach < height;
  }
  /// The part of that square which is `inset` or more from the edge.
  [[nodiscard]] REPRISE_HOST_DEVICE Rectangle around(Point centre, int reach, int inset = 0) const {
    return {{std::max(centre.x - reach, inset), std::min(centre.x + reach + 1, width - inset)},
            {std::max(centre.y - reach, inset), std::min(centre.y + reach + 1, height - inset)}};
  }

  [[nodiscard]] REPRISE_HOST_DEVICE const float& at(Point at) const { return plane.pixels[index(at)]; }
  [[nodiscard]] REPRISE_HOST_DEVICE const float& at(int x, int y) const { return at({x, y}); }
  /// There must be a noise image.
  [[nodiscard]] REPRISE_HOST_DEVICE float noise(Point at) const { return plane.noise[index(at)]; }
  [[nodiscard]] REPRISE_HOST_DEVICE unsigned mask(Point at) const {
    return plane.mask == nullptr ? 0 : plane.mask[index(at)];
  }
  /// These two are for an exposure.
  [[nodiscard]] REPRISE_HOST_DEVICE unsigned flags(Point at) const { return plane.flags(index(at)); }
  [[nodiscard]] REPRISE_HOST_DEVICE float variance(Point at) const { return plane.variance(index(at)); }
  /// This one is for a difference.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_usable(Point at) const {
    return (plane.mask[index(at)] & bits::unusable) == 0;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_good(Point at) const {
    return is_difference ? is_usable(at) : flags(at) == 0;
  }

  /// Calls `visit(point)` for the good pixels of a square, which may reach past the edge.
  template <class Visit>
  REPRISE_HOST_DEVICE void for_good_around(Point centre, int reach, Visit visit) const {
    for_each_point(around(centre, reach), [&](Point at) {
      if (is_good(at)) visit(at);
    });
  }

  /// Without its noise and its mask, which then need not be copied.
  [[nodiscard]] REPRISE_HOST_DEVICE ImageView bare() const {
    ImageView copy = *this;
    copy.plane.noise = nullptr;
    copy.plane.mask = nullptr;
    return copy;
  }

  /// The start of the row that lies `count` below row `y`, or else of the last.
  [[nodiscard]] REPRISE_HOST_DEVICE const float* row_below(int y, int count = 1) const {
    return &at(0, std::min(y + count, height - 1));
  }

  /// Starts to fetch a square into the host's cache. Of an exposure, that is only the pixels.
  REPRISE_HOST_DEVICE void prefetch_around(Point centre, int reach) const {
    const Rectangle area = around(centre, reach);
    for (int y = area.rows.first; y < area.rows.last; ++y) {
      const std::size_t first = index({area.columns.first, y});
      prefetch(plane.pixels + first, area.columns.size());
      if (!is_difference || plane.noise == nullptr) continue;
      prefetch(plane.noise + first, area.columns.size());
      prefetch(plane.mask + first, area.columns.size());
    }
  }
};

/// About `wanted` pixels, spread evenly over those that are `inset` or more from the edge.
class EvenSample {
 public:
  EvenSample(const ImageView& image, int inset, std::size_t wanted)
      : inset_(inset), columns_(std::max(image.width - 2 * inset, 0)) {
    const std::size_t all = columns_ * std::max(image.height - 2 * inset, 0);
    stride_ = (all / wanted) | 1U;
    size_ = pieces(all, stride_);
  }

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t size() const { return size_; }
  [[nodiscard]] REPRISE_HOST_DEVICE Point operator[](std::size_t k) const {
    return {inset_ + static_cast<int>(k * stride_ % columns_),
            inset_ + static_cast<int>(k * stride_ / columns_)};
  }
  [[nodiscard]] std::vector<Point> points() const {
    std::vector<Point> all(size_);
    for (std::size_t k = 0; k < size_; ++k) all[k] = (*this)[k];
    return all;
  }

 private:
  int inset_;
  std::size_t columns_;
  std::size_t stride_;
  std::size_t size_;
};

}  // namespace reprise::subtraction
