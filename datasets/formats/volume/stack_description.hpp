// What the first page of a file says about the stack: ImageJ's lines, OME's XML or tifffile's JSON, and
// otherwise only its resolution.
#pragma once

#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/volume/calibration.hpp"

namespace reprise {

struct StackDescription {
  double slices = 1;
  double channels = 1;  ///< Those that have pages of their own.
  double frames = 1;
  std::string order = "CZT";       ///< Of the pages, with the fastest axis first.
  bool channels_are_real = false;  ///< They have names or colours, so they are not slices by another name.
  bool may_be_raw = false;         ///< Pages that the file does not list may follow the first one raw.
  std::optional<VoxelSize> voxel_size;
  Calibration calibration;
  std::string note;  ///< What was assumed or left unused about the voxel size, if anything.

  [[nodiscard]] double pages() const { return slices * channels * frames; }
};

/// Throws InputError for a description that is damaged, or that is of several unrelated volumes.
StackDescription describe_stack(const Raster& first_page, const Path& source);

[[noreturn]] void refuse_several_volumes(const Path& source);

}  // namespace reprise
