// The eight ways in which EXIF and TIFF say that a picture is to be mirrored and turned for showing.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace reprise {

/// From EXIF data with or without the "Exif" that JPEG puts first. It is 1 if they have no valid orientation.
int exif_orientation(std::span<const std::uint8_t> exif);

/// The same from an XMP packet.
int xmp_orientation(std::string_view xmp);

/// Whether the stored rows are shown as columns.
inline bool is_sideways(int orientation) { return orientation >= 5; }

/// Copies pixels that are stored `width` by `height` to where a viewer shows them.
template <class T>
void turn_upright(const T* stored, std::int64_t width, std::int64_t height, int orientation, T* shown) {
  const bool columns_reversed = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool rows_reversed = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  for (std::int64_t y = 0; y < height; ++y) {
    const std::int64_t row = rows_reversed ? height - 1 - y : y;
    for (std::int64_t x = 0; x < width; ++x) {
      const std::int64_t column = columns_reversed ? width - 1 - x : x;
      shown[is_sideways(orientation) ? column * height + row : row * width + column] = *stored++;
    }
  }
}

}  // namespace reprise
