// PCA-SIFT as it is defined, one octave at a time.
#pragma once

#include <functional>

#include "harness/stages.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

using Gradients = std::array<float, gradient_length>;

class PlainExtractor {
 public:
  /// It takes any image that is no larger than one of `frames`.
  PlainExtractor(std::span<const Frame> frames, bool parallel);

  /// Appends an image's features, and returns their number.
  int extract(const float* pixels, const Frame& frame, const Projection& projection, Features& features,
              Stages& stages);

  /// Calls `use` with each octave's keypoints, in order.
  void for_each_octave(const float* pixels, const Frame& frame, Stages& stages,
                       const std::function<void(const std::vector<Keypoint>&)>& use);
  /// Normalised, of a keypoint that `use` has been given in the current call.
  [[nodiscard]] Gradients gradients(const Keypoint& keypoint) const;

 private:
  template <class Pixel>
  void fill(float* image, Pixel pixel) const;
  void blur(const float* from, float* to, const Blur& blur);
  void build_levels();
  [[nodiscard]] std::vector<Sample> settled_samples() const;
  [[nodiscard]] std::vector<Keypoint> oriented(const Keypoint& keypoint) const;
  [[nodiscard]] std::vector<Keypoint> keypoints() const;

  float* gaussian(int level) { return gaussians_.data() + level * octave_.plane; }
  [[nodiscard]] StoredLevels dog() const { return {differences_.data(), octave_}; }

  bool parallel_;
  Octave octave_;
  HostArray<float> gaussians_;
  HostArray<float> differences_;
  HostArray<float> scratch_;
};

/// Sorts the samples that all lists hold, and keeps each once.
std::vector<Sample> merge_samples(const std::vector<std::vector<Sample>>& lists);

}  // namespace reprise::pcasift
