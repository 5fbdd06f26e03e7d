// The paper's design, one image after another, and the steps that it leaves to future work.
#pragma once

#include "variants/pcasift/gpu/pinned_features.hpp"
#include "variants/pcasift/published/blas.hpp"
#include "variants/pcasift/published/paper_kernels.hpp"
#include "variants/pcasift/sift/factories.hpp"

namespace reprise::pcasift {

/// A part is one image.
class PaperSteps final : public Steps {
 public:
  PaperSteps(const Setup<PcaSift>& setup, Rung rung);

  /// Later runs do only the first `count` images.
  void take_images(int count);
  /// Appends features that were found elsewhere to the output.
  void append(std::span<const Feature> more);

  StageClock& clock(Stages& /*stages*/) override { return stream_; }
  [[nodiscard]] int parts() const override { return static_cast<int>(images_.size()); }
  [[nodiscard]] bool transfers() const override { return true; }
  void upload(int part) override;
  void build_pyramid(int part) override;
  void find_keypoints(int part) override {
    output_.counts[images_[part]] = list_keypoints(layouts_[images_[part]]);
  }
  void describe(int part) override;
  void download(int part) override;
  void finish(int part) override;

 private:
  template <class Step>
  void launch_on(const Layout& layout, int first_level, int levels, Step step) const;
  void gather_on_cpu(const Layout& layout);
  int list_keypoints(const Layout& layout);
  void lengthen(std::size_t more);
  [[nodiscard]] ListView view(const Layout& layout) const { return list_.view(layout, octaves_.data()); }

  const PcaSift::Input& input_;
  PcaSift::Output& output_;
  Rung rung_;
  int keypoints_per_product_;
  std::vector<Layout> layouts_;
  std::int64_t floats_;
  cuda::Stream stream_;
  Blas blas_;
  cuda::Pin input_pin_;
  PinnedFeatures output_pin_;
  cuda::Buffer<float> mean_;
  cuda::Buffer<Descriptor> components_;
  cuda::Buffer<float> pixels_;
  cuda::Buffer<Octave> octaves_;
  cuda::Buffer<float> stacks_;
  cuda::Mirror<std::uint8_t> marks_;
  KeypointList list_;
  PaperGpu gpu_;
  std::vector<int> images_;      // Those that are taken, and are large enough to have an octave.
  cuda::Buffer<float> vectors_;  // These two last only for one image.
  cuda::Buffer<Feature> found_;
};

}  // namespace reprise::pcasift
