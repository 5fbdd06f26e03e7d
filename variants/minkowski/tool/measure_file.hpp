// Analyses a volume in a file, one slab of planes at a time.
#pragma once

#include "datasets/formats/volume_file.hpp"
#include "harness/device/backend_choice.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

struct FileRequest {
  std::vector<Threshold> thresholds;
  Border border = Border::Padded;
  Spacing spacing{1, 1, 1};
  BackendChoice<Minkowski> backend;
  std::size_t slab_bytes = 256 << 20;  ///< A slab has at least two planes, whatever this is.
};

struct FileReport {
  Extent extent;
  Analyses analyses;  ///< One for each threshold.
  std::string variant;
  std::vector<std::string> notes;
};

/// Reads each plane once. Throws InputError.
FileReport measure_file(VolumeReader& reader, const FileRequest& request);

}  // namespace reprise::minkowski
