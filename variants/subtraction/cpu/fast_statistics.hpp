// The output's clipped statistics, from one reading of its images. Each pass only narrows the bounds, and a
// sample of the rows shows about where they will end. So the first pass sums the values that lie well inside
// there, and lists the few others, which are all that the later passes need.
#pragma once

#include <optional>
#include <vector>

#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

class FastStatistics {
 public:
  FastStatistics(const Difference& output, double sigmas);

  /// One pass over some rows. Every pass must divide the rows alike, and threads may take different ones.
  ImageSums sum(const ImageStatistics& bounds, Range rows);

 private:
  // The clean pixels of one image.
  struct Split {
    Moments core;
    std::vector<float> others;
  };
  struct FlaggedPixel {
    float difference = 0;
    float noise = 0;
    unsigned mask = 0;
  };
  struct Piece {
    Split difference;
    Split noise;
    Moments chi;
    std::vector<FlaggedPixel> flagged;
  };

  [[nodiscard]] Piece read_piece(Range rows) const;
  [[nodiscard]] Moments kept_of(const Image<float>& image, const Clipped& core, const Split& split,
                                const Clipped& bounds, Range rows) const;

  const Difference& output_;
  Clipped difference_core_;
  Clipped noise_core_;
  std::vector<std::optional<Piece>> pieces_;  // By their first row.
};

}  // namespace reprise::subtraction
