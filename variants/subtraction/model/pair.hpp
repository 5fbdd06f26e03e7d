// A subtraction's input and output, in memory.
#pragma once

#include <array>
#include <vector>

#include "variants/subtraction/model/clipping.hpp"
#include "variants/subtraction/model/flaw_map.hpp"
#include "variants/subtraction/model/shared_image.hpp"

namespace reprise::subtraction {

struct Exposure {
  Image<float> image;
  HostArray<float> noise;         ///< Standard deviations; may be empty.
  HostArray<std::uint16_t> mask;  ///< Non-zero where a pixel is bad; may be empty.
  Detector detector;
  FlawMap flaws;  ///< Whatever makes a pixel bad must add it here.
  Origin origin;  ///< Whatever changes a pixel of `image` must note it here.

  /// Pixels that equal `fill` count as bad.
  [[nodiscard]] Plane plane(float fill = standard_fill) const {
    return {image.pixels.data(), noise.empty() ? nullptr : noise.data(), mask.empty() ? nullptr : mask.data(),
            detector, fill};
  }
  void map_flaws() { flaws = FlawMap(plane(), image.width, image.height); }
};

/// A caller's images in the memory of a GPU.
struct ImagesOnGpu {
  std::array<const float*, 2> inputs{};  ///< By Side.
  OutputPlanes outputs;                  ///< One that is null is not wanted.
};

/// Two aligned images of one shape, indexed by Side.
struct Pair {
  std::array<Exposure, 2> exposures;
  Options options;
  /// While this is set, steps on that GPU use these in place of the host's images, which they do not touch.
  std::optional<ImagesOnGpu> on_gpu;

  [[nodiscard]] Geometry geometry() const {
    return make_geometry(exposures[Science].image.width, exposures[Science].image.height, options);
  }
  [[nodiscard]] Planes planes() const {
    return {exposures[Template].plane(options.fill), exposures[Science].plane(options.fill)};
  }
};

struct Summary {
  double kernel_sum = 0;
  /// The figure of merit for convolving each Side; lower is better. It is 0 where that direction was not
  /// tried or failed.
  std::array<double, 2> merits{};
  std::array<int, 2> stamps_with_stars{};
  int direction = 0;  ///< The Side that was convolved.
  int solves = 0;     ///< How many times the clipping loop solved the fit.
  Clipped scores;
  Clipped final_scores;  ///< The same substamps, scored on the finished difference and noise.
  ImageStatistics image;

  [[nodiscard]] Side convolved() const { return direction == Template ? Template : Science; }
};

struct Difference {
  Image<float> difference;  ///< Science minus template.
  Image<float> noise;
  Image<std::uint16_t> mask;
  Image<float> convolved;  ///< Empty unless the options keep it.
  std::vector<double> solution;
  std::vector<Point> used;      ///< The centres of the final fit.
  std::vector<Point> rejected;  ///< Tried, and clipped.
  std::vector<Point> spare;     ///< Found, and never needed.
  Summary summary;

  [[nodiscard]] OutputPlanes planes() {
    return {difference.pixels.data(), noise.pixels.data(), mask.pixels.data(),
            convolved.pixels.empty() ? nullptr : convolved.pixels.data()};
  }

  template <class Visit>
  void fields(Visit visit) {
    visit(difference.pixels);
    visit(noise.pixels);
    visit(mask.pixels);
    visit(convolved.pixels);
    visit(solution);
    visit(used);
    visit(rejected);
    visit(spare);
    visit(summary);
  }
};

}  // namespace reprise::subtraction
