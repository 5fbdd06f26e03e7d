// The kernels of the paper's design. Each function queues its work.
#pragma once

#include "variants/pcasift/gpu/keypoint_list.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

/// The images that one launch works on: some levels of some octaves of one frame.
struct Images {
  std::span<const Octave> octaves;
  int first_level = 0;
  int levels = 1;
};

/// One frame's pyramids, and how to launch on them.
struct PaperGpu {
  dim3 block;
  cudaStream_t stream;
  float* gaussians;
  float* scratch;  ///< One level.
  float* differences;
  float* rightward;
  float* downward;

  void double_input(const float* pixels, const Frame& frame, const Octave& first) const;
  /// Makes one level from the one before, or level 0 from itself.
  void blur(const Images& images, bool in_shared_memory) const;
  void halve(const Octave& from, const Octave& to) const;
  void subtract(const Images& images) const;
  void differentiate(const Images& images) const;

  /// Where the extrema settle: as bytes of 1 in a zeroed stack of levels 1 to 3, or as sites of a list.
  void mark_extrema(const Images& images, int pixels_per_thread, std::uint8_t* marks) const;
  void list_extrema(const Images& images, int pixels_per_thread, const ListView& list) const;

  /// For `count` keypoints of the list from `first`: their normalised gradients, less `mean`. Each keypoint
  /// is copied to its place in `features`.
  void make_gradients(const ListView& list, int first, int count, const float* mean, float* patches,
                      float* gradients, Feature* features) const;
};

}  // namespace reprise::pcasift
