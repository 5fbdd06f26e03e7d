#pragma once

#include <memory>

#include "datasets/image.hpp"
#include "variants/pcasift/model/projection.hpp"

namespace reprise::pcasift {

struct Training {
  Projection projection;
  std::array<double, descriptor_length> eigenvalues{};  ///< The largest first.
  double variance_kept = 0;
};

/// Finds the principal components of the gradients at serial's keypoints. Its memory does not grow with the
/// number of images.
class Trainer {
 public:
  Trainer();
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  /// Returns the image's number of keypoints.
  std::size_t add(const Image<float>& image);
  /// Each eigenvector's largest component is positive. Throws InputError if the keypoints are too few.
  Training finish();

 private:
  struct Moments;
  std::unique_ptr<Moments> moments_;
};

}  // namespace reprise::pcasift
