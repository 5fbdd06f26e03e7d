// From several samples, channels or frames to one value for each voxel.
#pragma once

#include "datasets/formats/raster/raster.hpp"

namespace reprise {

/// The index from 0 of the user's choice among `count`, where `what` is "channel" or "frame". Throws
/// InputError if there is no such one, or if there are several and `chosen` is 0.
std::int64_t chosen_index(const Path& source, const char* what, double count, int chosen);

/// RGB, or RGBA if `count` is 4.
Channels colour_channels(double count);

/// Takes one value from the samples of each pixel. That is the chosen channel, or else the value on which all
/// the channels agree, times the opacity.
class ChannelReducer {
 public:
  /// `opaque` is the largest alpha. `chosen` counts from 1, and is 0 for no choice.
  ChannelReducer(Path source, Channels channels, VoxelType type, double opaque, int chosen);

  /// Throws InputError if the channels disagree. Returns whether opacity changed any value.
  bool reduce(const std::byte* samples, std::int64_t pixels, std::byte* voxels) const;

  static constexpr const char* transparency_note =
      ": is partly transparent; each value is multiplied by its opacity";

 private:
  template <class T>
  bool reduce_as(const T* samples, std::int64_t pixels, T* voxels) const;

  Path source_;
  Channels channels_;
  VoxelType type_;
  double opaque_;
  int chosen_;
};

}  // namespace reprise
