// The pieces of work of cpu-tuned, each for one thread. `levels` is an octave's first Gaussian level.
#pragma once

#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

/// Floats that the steps may read past the end of a stack.
constexpr int stack_slack = 64;

struct Rows {
  int first = 0;
  int end = 0;
};

/// Makes rows of level 0 from the input, which is doubled on the way.
void start_rows(const float* pixels, const Frame& frame, const Octave& octave, Rows rows, float* levels);
/// Makes rows of a level from the one before.
void blur_rows(const Octave& octave, int level, Rows rows, float* levels);

/// Appends the samples on which the rows' extrema settle.
void settle_rows(const float* levels, const Octave& octave, Rows rows, std::vector<Sample>& samples);
/// Appends a settled sample's keypoints.
void orient_sample(const float* levels, const Octave& octave, const Sample& sample,
                   std::vector<Keypoint>& keypoints);

/// A FoldedProjection with a row for each component.
struct ProjectionRows {
  static constexpr int pitch = round_up(patch_pixels, 16);

  explicit ProjectionRows(const Projection& projection);

  HostArray<float> weights;
  Descriptor offset{};
};

/// Gives the features, which have keypoints of one octave, their descriptors.
void describe(const float* levels, const Octave& octave, const ProjectionRows& projection,
              std::span<Feature> features);

}  // namespace reprise::pcasift
