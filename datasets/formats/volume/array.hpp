// Voxels that lie one after another in a file, which is what every format but the pictures comes down to.
#pragma once

#include "datasets/formats/volume/byte_stream.hpp"
#include "datasets/formats/volume/channels.hpp"
#include "datasets/formats/volume_file.hpp"

namespace reprise {

struct StoredArray {
  Path file;
  Encoding encoding = Encoding::Raw;
  std::uint64_t start = 0;  ///< Where the encoded data begin in the file.
  double skipped = 0;       ///< Bytes before the voxels, once decoded. At -1, raw voxels end with the file.
  Extent extent;
  StoredType stored;
  bool half_bytes = false;  ///< A byte holds two voxels, the first in its low bits, and a row starts a byte.
  Channels channels;        ///< The samples that lie together for each voxel.
  double frames = 1;        ///< Whole volumes that follow each other.
  double outer_channels = 1;  ///< Whole series of frames that follow each other.
};

/// Refuses a file that is too short to hold the array, before it reads any of it.
std::unique_ptr<VolumeReader> open_array(const StoredArray& array, VolumeChoice choice);

}  // namespace reprise
