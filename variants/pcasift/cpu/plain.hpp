// PCA-SIFT as it is defined, one octave at a time.
#pragma once

#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

using Gradients = std::array<float, gradient_length>;

class PlainExtractor {
 public:
  /// It takes any image that is no larger than one of `frames`.
  PlainExtractor(std::span<const Frame> frames, bool parallel);

  /// Builds the pyramid of one octave. An image's octaves must be built in order, starting from the first.
  void build(const float* pixels, const Frame& frame, const Octave& octave);

  // These work on the octave that was built last.
  [[nodiscard]] std::vector<Keypoint> keypoints() const;
  /// A copy of a keypoint for each of its angles.
  [[nodiscard]] std::vector<Keypoint> oriented(const Keypoint& keypoint) const;
  [[nodiscard]] StoredLevels blurred() const { return {gaussians_.data(), octave_}; }
  [[nodiscard]] StoredLevels dog() const { return {differences_.data(), octave_}; }
  /// The normalised gradients of a keypoint's patch.
  [[nodiscard]] Gradients gradients(const Keypoint& keypoint) const;
  /// Appends a feature for each keypoint.
  void describe(const std::vector<Keypoint>& found, const Projection& projection, Features& features) const;

 private:
  template <class Pixel>
  void fill(float* image, Pixel pixel) const;
  void blur(const float* from, float* to, const Blur& blur);
  void build_levels();
  [[nodiscard]] std::vector<Sample> settled_samples() const;

  float* gaussian(int level) { return gaussians_.data() + level * octave_.plane; }

  bool parallel_;
  Octave octave_;
  HostArray<float> gaussians_;
  HostArray<float> differences_;
  HostArray<float> scratch_;
};

}  // namespace reprise::pcasift
