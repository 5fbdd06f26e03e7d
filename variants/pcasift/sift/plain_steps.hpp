#pragma once

#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise::pcasift {

/// The definition's loops, on one thread or on all. A part is one octave of one image.
class PlainSiftSteps final : public Steps {
 public:
  PlainSiftSteps(const PcaSift::Input& input, PcaSift::Output& output, bool parallel)
      : input_(input), output_(output), extractor_(input.frames, parallel) {
    skip_images(0);
  }

  /// Leaves the first `count` images of the batch to others.
  void skip_images(std::size_t count) {
    parts_.clear();
    for (std::size_t image = count; image < input_.frames.size(); ++image) {
      for (const Octave& octave : Layout({&input_.frames[image], 1}).octaves)
        parts_.push_back({image, octave});
    }
  }

  [[nodiscard]] int parts() const override { return static_cast<int>(parts_.size()); }
  void build_pyramid(int part) override {
    extractor_.build(input_.pixels.data(), input_.frames[parts_[part].image], parts_[part].octave);
  }
  void find_keypoints(int /*part*/) override { found_ = extractor_.keypoints(); }
  void describe(int part) override {
    extractor_.describe(found_, input_.projection, output_.features);
    output_.counts[parts_[part].image] += static_cast<int>(found_.size());
  }

 private:
  struct Part {
    std::size_t image;
    Octave octave;
  };

  const PcaSift::Input& input_;
  PcaSift::Output& output_;
  PlainExtractor extractor_;
  std::vector<Part> parts_;
  std::vector<Keypoint> found_;
};

}  // namespace reprise::pcasift
