// PCA-SIFT keypoints and descriptors. Link `reprise::pcasift`, and see common.hpp.
#pragma once

#include <array>
#include <memory>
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

  /// Takes batches of `images` images of one size. `projection` is a file from `reprise train`, or in Ke's
  /// format; if it is empty, the built-in one serves.
  FeatureFinder(int width, int height, int images = 1, Processor processor = {},
                const std::string& projection = "");
  FeatureFinder(FeatureFinder&&) noexcept;
  FeatureFinder& operator=(FeatureFinder&&) noexcept;
  ~FeatureFinder();

  /// Grey values from 0 to 1, row after row and image after image.
  std::span<float> pixels();

  /// A list for each image.
  std::vector<std::vector<Feature>> run();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
