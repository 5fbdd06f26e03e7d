// Tells light that came through the telescope from what did not. For any sum of Gaussian stars, the geometric
// mean of two opposite neighbours is at least exp(-step^2 / 2 sigma^2) of the pixel between them. That holds
// at every pixel, and so for any positive average of pixels, which has less noise.
#pragma once

#include "variants/subtraction/passes/photon_noise.hpp"

namespace reprise::subtraction {

/// A short list that needs no memory of its own.
template <class T, int Capacity>
struct ShortList {
  std::array<T, Capacity> items{};
  int count = 0;

  void push_back(const T& item) { items.at(count++) = item; }
  [[nodiscard]] REPRISE_HOST_DEVICE const T* begin() const { return items.data(); }
  [[nodiscard]] REPRISE_HOST_DEVICE const T* end() const { return items.data() + count; }
};

/// A pixel's comparison with the neighbours that lie this far before and after it in memory.
struct Glance {
  std::ptrdiff_t offset = 0;
  float least = 0;  ///< The share of the pixel's light that a star leaves there.
};

/// Compares an average around a pixel with the same average around some of its neighbours.
struct SharpnessFilter {
  struct Tap {
    Point step;
    float weight = 0;
  };
  struct Response {
    float middle = 0;
    float sides = 0;
    float imbalance = 0;  ///< Half the difference between the sides, if there are two.
  };

  ShortList<Tap, 9> taps;
  ShortList<Point, 8> sides;
  int reach = 0;
  unsigned glances = 0;  ///< A bit for each glance that makes this filter worth applying.
  float least = 0;       ///< The share of the middle that a source of the given width leaves at the sides.
  float usual = 0;       ///< The same for the sharpest true star, which is a little wider.
  float noise = 0;       ///< Of the comparison, in units of one pixel's.

  [[nodiscard]] REPRISE_HOST_DEVICE Response apply(const ImageView& image, float sign, Point at) const {
    const auto average = [&](Point centre) {
      float sum = 0;
      for (const Tap& tap : taps) sum += tap.weight * image.at(moved(centre, tap.step));
      return sign * sum;
    };
    Response response{.middle = average(at)};
    for (const Point side : sides)
      response.sides += average(moved(at, side)) / static_cast<float>(sides.count);
    if (sides.count == 2) response.imbalance = std::abs(average(moved(at, sides.items[0])) - response.sides);
    return response;
  }
};

/// Each filter's middle less its sides, which cancels the sky's level, at each of some places.
struct FilterContrast {
  ImageView image;
  const SharpnessFilter* filters;
  std::size_t filter_count;
  const Point* places;

  /// The filters are counted first.
  REPRISE_HOST_DEVICE float operator()(std::size_t k) const {
    const Point at = places[k / filter_count];
    if (k % filter_count == 0) image.bare().prefetch_around(at, filters[filter_count - 1].reach);
    const SharpnessFilter::Response response = filters[k % filter_count].apply(image, 1, at);
    return response.middle - response.sides;
  }
};

/// What is known of the image around one pixel, in its own units.
struct Surroundings {
  float level = 0;  ///< The value without any source.
  float noise = 0;  ///< That of the noisiest of the pixel and its neighbours.
  float sky_noise = 0;
};

/// survey/sharpness.hpp makes one.
struct SharpnessTest {
  static constexpr int longest_step = 5;
  /// Two neighbours are also compared after the higher is divided, and the lower multiplied, by these.
  REPRISE_HOST_DEVICE static std::array<float, 3> tilts() { return {1, 1.5F, 2.2F}; }

  ImageView image;
  float sign = 1;  ///< With -1, it looks at the negative of the image.
  int window_reach = 0;
  /// A pixel that is too sharp fails one of these quick comparisons, with the second tilt, by its noise.
  ShortList<Glance, 16> glances;
  const SharpnessFilter* filters = nullptr;
  int filter_count = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE float value(Point at) const { return sign * image.at(at); }

  /// Whether the pixel is above both of its neighbours along x or y. Every hit has such pixels.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_on_ridge(Point at) const {
    return image.has_room(at, 1) &&
           value(at) >= std::min(std::max(value({at.x - 1, at.y}), value({at.x + 1, at.y})),
                                 std::max(value({at.x, at.y - 1}), value({at.x, at.y + 1})));
  }

  /// Whether no sources of the test's width can add up to the light around this pixel. `tolerance()` is the
  /// error there that is not noise, and is called only for a pixel that seems too sharp.
  template <class Tolerance>
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_too_sharp(Point at, const Surroundings& around,
                                                      Tolerance tolerance, float strictness = 1) const {
    const unsigned failed = glance_at(at, around);
    Window window;
    for (int k = 0; failed != 0 && k < filter_count; ++k) {
      const SharpnessFilter& filter = filters[k];
      if ((filter.glances & failed) == 0 || !image.has_room(at, filter.reach)) continue;
      const SharpnessFilter::Response response = filter.apply(image, sign, at);
      if (!lacks_light(filter, response, {.floor = around.level, .noise = around.noise}, strictness) ||
          !are_good(filter, at))
        continue;
      if (!window.is_measured) window = window_around(at, around, tolerance());
      if (!is_beside_plateau(filter, at, window) && lacks_light(filter, response, window, strictness))
        return true;
    }
    return false;
  }

 private:
  // A closer look, which is too slow for every pixel.
  struct Window {
    float floor = 0;
    float top = 0;
    float noise = 0;
    float tolerance = 0;
    bool is_measured = false;
  };

  // The mean of two values after the higher is divided by `tilt` and the lower is multiplied by it. That is
  // never under their geometric mean, and its noise is known. It shows a hit that lies between two pixels.
  REPRISE_HOST_DEVICE static float tilted_mean(float mean, float imbalance, float tilt) {
    return ((mean + imbalance) * (1 / tilt) + (mean - imbalance) * tilt) / 2;
  }

  // The margin of width covers errors of the seeing. On a faint star it is far under the noise, and the many
  // pixels and filters that are tried then call for more sigmas.
  REPRISE_HOST_DEVICE static bool lacks_light(const SharpnessFilter& filter,
                                              const SharpnessFilter::Response& response, const Window& window,
                                              float strictness) {
    bool lacks = false;
    for (const float tilt : tilts()) {
      const float sides = tilted_mean(response.sides - window.floor, response.imbalance, tilt);
      const auto lack = [&](float share) {
        return share * (response.middle - window.floor) - sides - window.tolerance;
      };
      const float skew = tilt - 1 / tilt;
      const float of_tilt = std::sqrt(1 + skew * skew / (2 + 4 * filter.least * filter.least));
      const float unit = strictness * filter.noise * of_tilt * window.noise;
      lacks = lacks || (lack(filter.least) > 3 * unit && lack(filter.usual) > 5.5F * unit);
    }
    return lacks;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE unsigned glance_at(Point at, const Surroundings& around) const {
    const float* pixel = &image.at(at);
    const auto room =
        static_cast<std::ptrdiff_t>(std::min(image.index(at), image.size() - 1 - image.index(at)));
    const float height = sign * *pixel - around.level;
    unsigned failed = 0;
    for (int k = 0; k < glances.count; ++k) {
      const std::ptrdiff_t offset = glances.items[k].offset;
      if (offset > room || -offset > room) continue;
      const float sides = sign * (pixel[offset] + pixel[-offset]) / 2 - around.level;
      const float tilted = tilted_mean(sides, std::abs(pixel[offset] - pixel[-offset]) / 2, tilts()[1]);
      failed |=
          static_cast<unsigned>(glances.items[k].least * height - std::min(sides, tilted) > around.noise)
          << k;
    }
    return failed;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE bool are_good(const SharpnessFilter& filter, Point at) const {
    bool all = true;
    for (const SharpnessFilter::Tap& tap : filter.taps) {
      const Point middle = moved(at, tap.step);
      all = all && image.is_good(middle);
      for (const Point side : filter.sides) all = all && image.is_good(moved(middle, side));
    }
    return all;
  }

  // A star that is cut off has a sharp shoulder, beside its flat top.
  [[nodiscard]] REPRISE_HOST_DEVICE bool is_beside_plateau(const SharpnessFilter& filter, Point at,
                                                           const Window& window) const {
    const auto is_at_top = [&](Point other) {
      return !image.has_room(other) || value(other) - window.floor > 0.95F * (window.top - window.floor);
    };
    bool any = false;
    for (const Point side : filter.sides) {
      const Point step{std::clamp(side.x, -1, 1), std::clamp(side.y, -1, 1)};
      any = any || (is_at_top(moved(at, step)) && is_at_top(moved(at, step, 2)));
    }
    return any;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE Window window_around(Point centre, const Surroundings& around,
                                                         float tolerance) const {
    float lowest = value(centre);
    Window window{.top = value(centre),
                  .noise = std::max(around.noise, scatter_around(image, centre, window_reach + 4)),
                  .tolerance = tolerance,
                  .is_measured = true};
    int balance = 0;  // The pixels that are at the level, less those that are not.
    image.for_good_around(centre, window_reach, [&](Point at) {
      lowest = std::min(lowest, value(at));
      window.top = std::max(window.top, value(at));
      balance += std::abs(value(at) - around.level) < 1.5F * around.sky_noise ? 1 : -1;
    });
    // The bound is for positive sources. A star that has faded lies under the level. So does the sky between
    // crowded stars, and there even the lowest pixel may be above it.
    window.floor = std::min(around.level, balance > 0 ? lowest + 3 * around.sky_noise : lowest);
    return window;
  }
};

/// Whether a pixel beside a hit continues it, as along a track. Less evidence suffices for that. The judge
/// has a `test`, and gives the `surroundings` and the `tolerance` of a pixel.
template <class Judge>
struct ContinuesHit {
  using Item = Point;
  Judge judge;

  REPRISE_HOST_DEVICE bool operator()(Point at) const {
    if (!judge.test.is_on_ridge(at)) return false;
    const Surroundings around = judge.surroundings(at);
    return judge.test.value(at) > around.level + 3 * around.noise &&
           judge.test.is_too_sharp(at, around, [&] { return judge.tolerance(at); }, 0.4F);
  }
};

}  // namespace reprise::subtraction
