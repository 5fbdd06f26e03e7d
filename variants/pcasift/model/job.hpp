// From a batch of grey images to their keypoints and descriptors.
#pragma once

#include "datasets/image.hpp"
#include "harness/device/solver.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

/// The steps work on one part of the batch after another. A part is whatever suits them: an octave of one
/// image, an image, or a group of images. On a GPU, a step may only queue its work.
class Steps : public BasicSteps {
 public:
  [[nodiscard]] virtual int parts() const = 0;
  /// Whether upload() and download() are called.
  [[nodiscard]] virtual bool transfers() const { return false; }

  virtual void upload(int /*part*/) {}
  virtual void build_pyramid(int part) = 0;
  virtual void find_keypoints(int part) = 0;
  /// Appends the part's features to the output, and adds to its counts.
  virtual void describe(int part) = 0;
  virtual void download(int /*part*/) {}
  /// Follows the part's last step, outside any stage.
  virtual void finish(int /*part*/) {}

  /// Steps that recorded the whole pipeline during set-up, as a CUDA graph, run the recording and return
  /// true.
  virtual bool replay(Stages& /*stages*/) { return false; }
};

/// How the tuned code on a GPU divides a batch. Neither option changes the answer.
struct GpuOptions {
  double group_megapixels = 2;  ///< What one launch takes, unless a single image has more.
  int streams = 3;              ///< The groups take turns on this many.
};

struct PcaSift {
  static constexpr const char* name = "pca-sift";
  static constexpr int most_images = 4096;

  struct Input {
    HostArray<float> pixels;  ///< From 0 to 1.
    std::vector<Frame> frames;
    Projection projection;
    std::vector<std::string> notes;
    /// If this is set, the tuned steps on a GPU take the pixels from this place in its memory, and `pixels`
    /// is empty.
    const float* pixels_on_gpu = nullptr;

    void add(const Image<float>& image);
  };

  struct Output {
    std::vector<int> counts;  ///< For each image.
    Features features;

    template <class Visit>
    void fields(Visit visit) {
      visit(counts);
      visit(features);
    }
    /// Each image's part of `features`.
    [[nodiscard]] std::vector<std::span<const Feature>> by_image() const;
  };

  using Steps = pcasift::Steps;

  static Output allocate(const Input& input) { return {std::vector<int>(input.frames.size()), {}}; }

  // engine/ defines these.
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output, const GpuOptions& options = {});
};

}  // namespace reprise::pcasift
