// From grey images to their keypoints and descriptors.
#pragma once

#include "datasets/image.hpp"
#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

struct PcaSift {
  static constexpr const char* name = "pca-sift";
  static constexpr int most_images = 4096;

  struct Input {
    HostArray<float> pixels;  ///< From 0 to 1.
    std::vector<Frame> frames;
    Projection projection;
    std::vector<std::string> notes;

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

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {std::vector<int>(input.frames.size()), {}}; }
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::pcasift
