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
  std::vector<std::string> notes;  ///< What was assumed, for the user to see.
};

/// Reads PNG, JPEG, TIFF, WebP, BMP or Netpbm as a viewer shows it: upright, over white where it is
/// transparent, and in the range that its samples use. `as_stored` leaves out those three steps. No gamma or
/// colour profile is applied. With `stretch`, all but the extreme shades are spread from black to white.
Photograph read_photograph(const Path& path, bool stretch = false, bool as_stored = false);

/// The names given, with each folder replaced by the pictures directly in it, in order of name.
std::vector<Path> photographs_in(const std::vector<Path>& names);

/// Rows of bytes: one for each pixel, or red, green and blue. A `title` is kept in the file.
void write_png(const Path& path, int width, int height, std::span<const std::uint8_t> samples,
               const std::string& title = "");
bool png_has_title(const Path& path, const std::string& title);
/// Writes the image as 8-bit grey.
void write_png(const Path& path, const Image<float>& image);

}  // namespace reprise
