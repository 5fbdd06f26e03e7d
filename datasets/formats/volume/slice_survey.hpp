// A look at every page of a volume's files, so that a fault is found before the long read.
#pragma once

#include "datasets/formats/volume/common_values.hpp"

namespace reprise {

class SliceSurvey {
 public:
  /// `source` is a picture file, a folder or a pattern. Throws InputError unless its pages make one volume.
  SliceSurvey(const Path& source, VolumeChoice choice);

  /// Whether a page is of the size, type and orientation that were found.
  [[nodiscard]] bool fits(const Raster& page) const;

  std::vector<SliceFile> files;
  Extent extent;
  VoxelType type = VoxelType::U8;
  std::optional<VoxelSize> voxel_size;
  Calibration calibration;
  CommonValues values;
  bool turned = false;  ///< Slices that all lie one way are left so, since no figure depends on it.
  std::vector<std::string> notes;

 private:
  void add_file(const Path& path, VolumeChoice choice, bool alone);
  void add_page(const Decoder& decoder);
  void add_size(const std::optional<VoxelSize>& size, const Path& path);
  void add_notes(const Path& source);

  Raster first_;
  Raster deepest_;
  StackDescription description_;  // Of the first file.
  std::int64_t pages_ = 0;
  double promised_ = 1;
};

}  // namespace reprise
