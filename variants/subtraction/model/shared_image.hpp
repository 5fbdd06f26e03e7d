// An image that many jobs start from, as a template is. Each job mends a few pixels of a copy, so only those
// rows have to be restored for the next job. A GPU keeps the original, and makes its own copies.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "variants/subtraction/model/geometry.hpp"

namespace reprise::subtraction {

struct SharedImage {
  explicit SharedImage(Image<float> pixels) : image(std::move(pixels)) {}

  const Image<float> image;
  std::mutex mutex;
  /// Its pixels on each GPU that has had it, or null where there was no room. The mutex guards this.
  std::map<int, std::shared_ptr<const void>> on_gpus;
};

/// How a copy differs from the image that it was made from.
struct Origin {
  std::shared_ptr<SharedImage> original;  ///< It is null if the image is no copy.
  std::vector<char> is_row_changed;

  /// Threads may call this at once for different rows.
  void note_change(int row) {
    if (original) is_row_changed[row] = 1;
  }
};

}  // namespace reprise::subtraction
