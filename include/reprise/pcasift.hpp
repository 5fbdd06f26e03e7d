// PCA-SIFT keypoints and descriptors. Link `reprise::pcasift`, and see common.hpp.
#pragma once

#include <array>
#include <memory>
#include <reprise/array.hpp>
#include <reprise/common.hpp>
#include <span>
#include <vector>

namespace reprise {

class FeatureFinder {
 public:
  struct Feature {
    float x = 0;  ///< The first pixel's centre is (0, 0).
    float y = 0;
    float scale = 0;
    float angle = 0;  ///< Radians, anticlockwise as seen on screen.
    std::array<float, 36> descriptor{};
  };

  /// How the samples of the caller's pictures become greys.
  struct Shading {
    /// The samples that mean black and white. If this is empty, they are chosen as `reprise features` does.
    std::optional<std::array<double, 2>> range;
    bool stretch = false;  ///< Spread each picture's shades from black to white.
  };

  struct Found : RunInfo {
    /// It owns the lists, which are on the host. Once it has been released, a later call may use their
    /// memory.
    std::shared_ptr<void> storage;
    std::vector<std::span<Feature>> features;  ///< A list for each picture.
  };

  /// Takes batches of `images` images of one size. `projection` is a file from `reprise train`, or in Ke's
  /// format; if it is empty, the built-in one serves.
  FeatureFinder(int width, int height, int images = 1, Processor processor = {},
                const std::string& projection = "");
  /// It has no pixels of its own, and takes the caller's arrays. With no processor, it works on the GPU that
  /// holds the array, or else where `reprise features` would.
  explicit FeatureFinder(std::optional<Processor> processor, const std::string& projection = "");
  FeatureFinder(FeatureFinder&&) noexcept;
  FeatureFinder& operator=(FeatureFinder&&) noexcept;
  ~FeatureFinder();

  /// Grey values from 0 to 1, row after row and image after image.
  std::span<float> pixels();

  /// A list for each image.
  std::vector<std::vector<Feature>> run();

  /// What `reprise features` gives for the same samples, so each descriptor is whole numbers. The axes are
  /// picture, row, column and perhaps channel. The channels are grey or red, green and blue, and perhaps
  /// alpha.
  Found run(const ArrayView& pictures, const Shading& shading);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Finds each descriptor's nearest in another list, exactly, and keeps the pairs that pass Lowe's test.
class FeatureMatcher {
 public:
  struct Match {
    int first = 0;  ///< The descriptors' places in their lists.
    int second = 0;
    float distance = 0;
    float ratio = 0;  ///< That distance, divided by the distance to the second nearest.
  };

  struct Result : RunInfo {
    std::vector<Match> matches;
  };

  /// With no processor, it works on the GPU that holds either array, or else where `reprise match` would.
  explicit FeatureMatcher(std::optional<Processor> processor);
  FeatureMatcher(FeatureMatcher&&) noexcept;
  FeatureMatcher& operator=(FeatureMatcher&&) noexcept;
  ~FeatureMatcher();

  /// Each array has a row of 36 numbers for each descriptor. A match's ratio is under `ratio`.
  Result run(const ArrayView& first, const ArrayView& second, double ratio = 0.8);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
