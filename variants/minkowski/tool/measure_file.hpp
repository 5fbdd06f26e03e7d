// A volume from a file, through a variant of `minkowski`, a slab at a time.
#pragma once

#include "datasets/volume_file.hpp"
#include "variants/minkowski/analyses.hpp"

namespace reprise::minkowski {

struct FileRequest {
  std::vector<Threshold> thresholds;
  Border border = Border::Padded;
  Spacing spacing{1, 1, 1};
  std::string variant;  ///< Empty for the one that finishes first.
  int device = 0;
  std::size_t slab_bytes = 256 << 20;  ///< A slab has at least two planes, whatever this is.
};

struct FileReport {
  Extent extent;
  Analyses analyses;  ///< One for each threshold.
  std::string variant;
  std::vector<std::string> notes;
};

/// Reads each plane once. Throws InputError, and Unavailable if the variant that was asked for cannot run.
FileReport measure_file(VolumeReader& reader, const FileRequest& request);

}  // namespace reprise::minkowski
