// Tells light that came through the telescope from what did not. For any sum of Gaussian stars, the geometric
// mean of two opposite neighbours is at least exp(-step^2 / 2 sigma^2) of the pixel between them. That holds
// at every pixel, and so for any positive average of pixels, which has less noise.
#pragma once

#include <functional>
#include <vector>

#include "variants/subtraction/survey/simd_screens.hpp"
#include "variants/subtraction/survey/stars.hpp"

namespace reprise::subtraction {

class SharpnessTest {
 public:
  static constexpr int longest_step = 5;
  /// Two neighbours are also compared after the higher is divided, and the lower multiplied, by these.
  static constexpr std::array<float, 3> tilts{1, 1.5F, 2.2F};

  /// What is known of the image around one pixel, in its own units.
  struct Surroundings {
    float level = 0;  ///< The value without any source.
    float noise = 0;  ///< That of the noisiest of the pixel and its neighbours.
    float sky_noise = 0;
    /// The error there that is not noise. It is called only for a pixel that seems too sharp.
    std::function<float()> tolerance;
  };

  /// With a `sign` of -1, it looks at the negative of the image. `is_good` takes a pixel's index.
  SharpnessTest(const Image<float>& image, float sign, std::function<bool(std::size_t)> is_good,
                double width);

  /// Whether the pixel is above both of its neighbours along x or y. Every hit has such pixels.
  [[nodiscard]] bool is_on_ridge(Point at) const {
    return has_room(at, 1) &&
           value(at) >= std::min(std::max(value({at.x - 1, at.y}), value({at.x + 1, at.y})),
                                 std::max(value({at.x, at.y - 1}), value({at.x, at.y + 1})));
  }
  /// A pixel that is too sharp fails one of these quick comparisons, with the second tilt, by its noise.
  [[nodiscard]] std::span<const simd::Glance> glances() const { return glances_; }
  /// Whether no sources of the test's width can add up to the light around this pixel.
  [[nodiscard]] bool is_too_sharp(Point at, const Surroundings& around) const {
    return is_too_sharp(at, around, 1);
  }
  /// Adds the pixels that continue these hits, as along a track. Less evidence suffices for those.
  void follow(std::vector<Point>& hits, const std::function<Surroundings(Point)>& surroundings_of) const;

 private:
  struct Tap {
    Point step;
    float weight = 0;
  };
  // Compares an average around the pixel with the same average around some of its neighbours.
  struct Filter {
    std::vector<Tap> taps;
    std::vector<Point> sides;
    int reach = 0;
    unsigned glances = 0;  // A bit for each glance that makes this filter worth applying.
    float least = 0;       // The share of the middle that a source of the given width leaves at the sides.
    float usual = 0;       // The same for the sharpest true star, which is a little wider.
    float noise = 0;       // Of the comparison, in units of one pixel's.
  };
  struct Response {
    float middle = 0;
    float sides = 0;
    float imbalance = 0;  // Half the difference between the sides, if there are two.
  };

  // A closer look, which is too slow for every pixel.
  struct Window {
    float floor = 0;
    float top = 0;
    float noise = 0;
    float tolerance = 0;
  };

  void add_filter(Filter filter, double sigma);
  [[nodiscard]] unsigned glance_at(Point at, const Surroundings& around) const;
  void allow_for_correlated_noise();
  [[nodiscard]] bool is_too_sharp(Point at, const Surroundings& around, float strictness) const;
  [[nodiscard]] float value(Point at) const { return sign_ * image_.at(at.x, at.y); }
  [[nodiscard]] bool has_room(Point at, int reach) const {
    return at.x >= reach && at.y >= reach && at.x + reach < image_.width && at.y + reach < image_.height;
  }
  [[nodiscard]] bool is_good(Point at) const;
  [[nodiscard]] bool are_good(const Filter& filter, Point at) const;
  [[nodiscard]] Response apply(const Filter& filter, Point at) const;
  [[nodiscard]] bool is_beside_plateau(const Filter& filter, Point at, const Window& window) const;
  [[nodiscard]] Window window_around(Point at, const Surroundings& around) const;

  const Image<float>& image_;
  float sign_;
  std::function<bool(std::size_t)> is_good_;
  int window_;
  std::vector<simd::Glance> glances_;
  std::vector<Filter> filters_;
};

}  // namespace reprise::subtraction
