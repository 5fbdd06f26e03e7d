// The paper's design, one image after another, and the steps that it leaves to future work.
#pragma once

#include "variants/pcasift/gpu/blas.hpp"
#include "variants/pcasift/gpu/paper_steps.hpp"
#include "variants/pcasift/gpu/pinned_features.hpp"
#include "variants/pcasift/sift/parameters.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {

/// Each rung keeps what those before it have.
enum class Rung : char { GlobalMemory, Paper, FourPixels, Together, GpuKeypoints };

class PaperPipeline {
 public:
  PaperPipeline(const Setup<PcaSift>& setup, Rung rung);

  /// Does the first `images` of the input.
  void run(const PcaSift::Input& input, int images, PcaSift::Output& output, Stages& stages);
  /// Adds features that were found elsewhere.
  void append(std::span<const Feature> more, Features& features);

 private:
  template <class Step>
  void launch_on(const Layout& layout, int first_level, int levels, Step step) const;
  void build_pyramid(const Layout& layout) const;
  void gather_on_cpu(const Layout& layout);
  int find_keypoints(const Layout& layout);
  void describe(const Layout& layout, int count, Features& features, Stages& stages);
  void lengthen(Features& features, std::size_t more);
  [[nodiscard]] ListView view(const Layout& layout) const { return list_.view(layout, octaves_.data()); }

  Rung rung_;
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
};

template <Rung Own>
class AsPublished : public Variant<PcaSift> {
 public:
  explicit AsPublished(const Setup<PcaSift>& setup) : pipeline_(setup, Own) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    pipeline_.run(input, static_cast<int>(input.frames.size()), output, stages);
  }

 private:
  PaperPipeline pipeline_;
};

}  // namespace reprise::pcasift
