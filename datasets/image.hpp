#pragma once

#include <cstddef>
#include <string>

#include "support/host_array.hpp"

namespace reprise {

/// The longest side that an image may have.
constexpr int largest_side = 32768;

constexpr int largest_photograph_side = 30000;
constexpr double most_photograph_pixels = 2.5e8;

/// Throws InputError, which starts with `source`, for a size past those limits.
void require_photograph_limits(const std::string& source, double columns, double rows);

/// A pixel, counted from 0, with x along a row.
struct Point {
  int x = 0;
  int y = 0;
  bool operator==(const Point&) const = default;
};

/// Rows of pixels, uninitialised at first.
template <class T>
struct Image {
  Image() = default;
  Image(int columns, int rows)
      : width(columns), height(rows), pixels(static_cast<std::size_t>(columns) * rows) {}

  [[nodiscard]] T& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * width + x]; }
  [[nodiscard]] const T& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * width + x]; }

  int width = 0;
  int height = 0;
  HostArray<T> pixels;
};

}  // namespace reprise
