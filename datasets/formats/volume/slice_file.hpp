// Which pages of a picture file are slices of the chosen volume.
#pragma once

#include "datasets/formats/volume/stack_description.hpp"

namespace reprise {

struct SliceFile {
  Path path;
  std::int64_t raw_pages = 0;  ///< How many pages it holds, if it lists only the first.
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 1;
  int channel = 0;  ///< The choice among a pixel's samples.

  /// At the file's first page, which need not be its first slice.
  [[nodiscard]] std::unique_ptr<Decoder> open() const;
  /// Moves a decoder from open() to the slice with this index, from the one before it.
  void move_to(std::int64_t slice, Decoder& decoder) const;
};

/// Narrows a file whose `count` is all of its pages to the chosen channel and frame. `alone` says that the
/// volume has no other file. Throws InputError if the pages are less than a volume, or if joining them to
/// each other or to other files would join several volumes.
void choose_pages(SliceFile& file, StackDescription stack, VolumeChoice choice, bool alone);

}  // namespace reprise
