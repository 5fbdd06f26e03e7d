// Photographs in files. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "datasets/image.hpp"
#include "support/files.hpp"

namespace reprise {

/// Grey values from 0 for black to 1 for white.
struct Photograph : Image<float> {
  Photograph() = default;
  /// Refuses a size past the limits before it allocates.
  Photograph(const Path& source, double columns, double rows);

  /// Fills a row from pixels of `channels` samples: grey or red, green and blue, then any that are ignored.
  /// Equal shades give equal values, whatever their `white`.
  template <class Sample>
  void set_row(int y, const Sample* samples, int channels, bool colour, unsigned white) {
    for (int x = 0; x < width; ++x, samples += channels) {
      const double shade =
          colour ? 299.0 * samples[0] + 587.0 * samples[1] + 114.0 * samples[2] : 1000.0 * samples[0];
      at(x, y) = static_cast<float>(shade / (1000.0 * white));
    }
  }

  std::vector<std::string> notes;  ///< What was assumed, for the user to see.
};

/// PNG, JPEG, TIFF, PGM or PPM, known by its first bytes. Pixels are as stored: no gamma, colour profile or
/// EXIF rotation is applied. With `stretch`, all but the extreme shades are spread from black to white.
Photograph read_photograph(const Path& path, bool stretch = false);

Photograph read_png(const Path& path);
Photograph read_jpeg(const Path& path);
Photograph read_netpbm(const Path& path);
Photograph read_tiff_photograph(const Path& path);

/// The names given, with each folder replaced by the pictures directly in it, in order of name.
std::vector<Path> photographs_in(const std::vector<Path>& names);

/// Rows of bytes: one for each pixel, or red, green and blue. A `title` is kept in the file.
void write_png(const Path& path, int width, int height, std::span<const std::uint8_t> samples,
               const std::string& title = "");
bool png_has_title(const Path& path, const std::string& title);
/// Writes the image as 8-bit grey.
void write_png(const Path& path, const Image<float>& image);

}  // namespace reprise
