// Whole images, straight between their files and their arrays. CFITSIO moves pixels on one thread, and swaps
// their bytes in a pass of its own. It still reads and writes every header.
#pragma once

#include <span>

#include "datasets/formats/fits_handle.hpp"

namespace reprise {

/// Reads the current image, which is in the file `path`, if it is plain floats or 16-bit integers. The values
/// are those that CFITSIO gives. Returns false, and does nothing, for any other image.
bool read_plain_pixels(const FitsHandle& file, const Path& path, std::span<float> pixels);

/// Closes `file`, which is at `path`, and writes the pixels of its last image, which must be plain floats.
void close_with_plain_pixels(FitsHandle& file, const Path& path, std::span<const float> pixels);

/// Whether CFITSIO reads the file from the disk as it goes. It unpacks a gzipped one into memory instead.
bool is_read_in_place(const FitsHandle& file);

}  // namespace reprise
