// Where an image may have bad pixels. Most squares of an image have none, and need not be read to know that.
#pragma once

#include <vector>

#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {

struct FlawView {
  static constexpr int side = 32;
  const std::uint32_t* squares =
      nullptr;  ///< A bit for each of its rows. If it is null, any pixel may be bad.
  int across = 0;

  /// False only if no pixel of this rectangle is bad. It must lie inside the image.
  [[nodiscard]] REPRISE_HOST_DEVICE bool may_have_bad(Range columns, Range rows) const {
    if (squares == nullptr) return true;
    for (int j = rows.first / side; j * side < rows.last; ++j) {
      const int first = std::max(rows.first - j * side, 0);
      const int last = std::min(rows.last - j * side, int{side});
      const std::uint64_t wanted = (std::uint64_t{1} << last) - (std::uint64_t{1} << first);
      for (int i = columns.first / side; i * side < columns.last; ++i) {
        if ((squares[j * across + i] & wanted) != 0) return true;
      }
    }
    return false;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE bool may_have_bad(Point centre, int reach) const {
    return may_have_bad({centre.x - reach, centre.x + reach + 1}, {centre.y - reach, centre.y + reach + 1});
  }
};

/// Only an image on the host has one, since a GPU reads the pixels as quickly.
class FlawMap {
 public:
  /// Knows nothing, so that any pixel may be bad.
  FlawMap() = default;
  FlawMap(const Plane& plane, int width, int height);

  [[nodiscard]] FlawView view() const { return {squares_.empty() ? nullptr : squares_.data(), across_}; }

  /// Records that a pixel has become bad.
  void add(Point at) {
    if (!squares_.empty()) squares_[at.y / side * across_ + at.x / side] |= 1U << (at.y % side);
  }

 private:
  static constexpr int side = FlawView::side;

  int across_ = 0;
  std::vector<std::uint32_t> squares_;
};

}  // namespace reprise::subtraction
