// The settings of a subtraction. The defaults are HOTPANTS's.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "datasets/image.hpp"
#include "support/host_device.hpp"

namespace reprise::subtraction {

/// One of the two images. As a direction, the one that is convolved.
enum Side : std::uint8_t { Template, Science };

REPRISE_HOST_DEVICE constexpr Side opposite(Side side) { return side == Template ? Science : Template; }
constexpr const char* name_of(Side side) { return side == Template ? "template" : "science"; }

constexpr int largest_half_width = 50;
constexpr int largest_substamp_half_width = 60;
constexpr int largest_cell = 128;
constexpr int largest_order = 6;
constexpr int largest_basis = 128;
constexpr int most_substamps = 32;
constexpr int most_stamps_across = 100;
constexpr float standard_fill = 1e-30F;

/// The number of terms of a polynomial in two variables.
REPRISE_HOST_DEVICE constexpr int terms_of_order(int order) { return (order + 1) * (order + 2) / 2; }
constexpr int most_terms = terms_of_order(largest_order);

struct Gaussian {
  int degree = 0;
  double sigma = 0;
};

struct KernelModel {
  int half_width = 10;
  int order = 2;  ///< The polynomial order of its variation over the image.
  int cell = 0;   ///< The side of the squares that share one kernel; 0 means the kernel's width.
  std::vector<Gaussian> gaussians{{6, 0.7}, {4, 1.5}, {2, 3.0}};
};

/// How a substamp's residuals are scored.
enum class Score : std::uint8_t {
  Variance,   ///< The mean of their squares, each over its pixel's variance.
  Deviation,  ///< Their clipped standard deviation.
  Width,      ///< The deviation that their quartiles imply.
};

struct Options {
  KernelModel kernel;
  int background_order = 1;

  int substamp_half_width = 15;
  int stamps_x = 10;
  int stamps_y = 10;
  std::optional<Point> stamped_extent;  ///< The size that sets the stamps' side, if not the image's own.
  int substamps = 3;                    ///< Kept for each stamp.
  double threshold = 20;                ///< How far above the sky a star must peak, in the sky's sigma.
  double retry_factor = 0.5;            ///< Lowers the threshold once, if too few stamps have a star.
  double retry_below = 0.1;             ///< The share of stamps that is too few.
  double near_bad_spread = 1;  ///< How far from a bad pixel others count as near it, in half kernel widths.
  std::vector<Point> centres;  ///< Substamps given by the user.
  bool search = true;          ///< Whether to look for stars as well.

  std::optional<Side>
      convolved;  ///< Empty means whichever fits better.
                  /// If this is not empty, it is applied to the image `convolved`, and nothing is fitted.
  std::vector<double> solution;
  Score score = Score::Variance;
  double statistics_sigmas = 3;
  double substamp_sigmas = 2;

  /// Whose flux scale the outputs have; empty means the unconvolved image's.
  std::optional<Side> units = Template;
  double usable_share = 0.99;  ///< The share of the kernel's weight that must lie on good pixels.
  bool fill_unusable = true;
  float fill = standard_fill;
  float noise_fill = 0;
  bool variance_by_plain_kernel = false;  ///< Convolve the variance with K, not K squared.
  bool keep_convolved = false;

  /// How many of the given centres are fitted at once.
  [[nodiscard]] std::size_t most_given_stamps() const {
    return static_cast<std::size_t>(stamps_x) * stamps_y;
  }
};

}  // namespace reprise::subtraction
