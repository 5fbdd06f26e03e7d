// A subtraction's input and output. Their images lie on the host, unless their `workspace` is a GPU. The
// host's arrays are then empty, although the images keep their width and height.
#pragma once

#include <array>
#include <vector>

#include "harness/device/workspace.hpp"
#include "variants/subtraction/model/clipping.hpp"
#include "variants/subtraction/model/flaw_map.hpp"
#include "variants/subtraction/model/image_view.hpp"
#include "variants/subtraction/model/shared_image.hpp"

namespace reprise::subtraction {

struct LayersOnGpu {
  std::shared_ptr<float> pixels;
  std::shared_ptr<float> noise;
  std::shared_ptr<std::uint16_t> mask;
};

template <class T>
Image<T> shape_only(int width, int height) {
  Image<T> image;
  image.width = width;
  image.height = height;
  return image;
}

struct Exposure {
  Image<float> image;
  HostArray<float> noise;         ///< Standard deviations; may be empty.
  HostArray<std::uint16_t> mask;  ///< Non-zero where a pixel is bad; may be empty.
  Detector detector;
  FlawMap flaws;  ///< Whatever makes a pixel bad must add it here.
  Origin origin;  ///< Whatever changes a pixel of `image` must note it here.
  Workspace workspace;
  LayersOnGpu on_gpu;

  /// Pixels that equal `fill` count as bad.
  [[nodiscard]] Plane plane(float fill = standard_fill) const {
    return {data_in(image.pixels, on_gpu.pixels), data_in(noise, on_gpu.noise), data_in(mask, on_gpu.mask),
            detector, fill};
  }
  [[nodiscard]] ImageView view(float fill = standard_fill) const {
    return {image.width, image.height, plane(fill)};
  }
  [[nodiscard]] Layers layers() {
    return {data_in(image.pixels, on_gpu.pixels), data_in(noise, on_gpu.noise), data_in(mask, on_gpu.mask)};
  }
  [[nodiscard]] bool has_noise() const { return plane().noise != nullptr; }

  /// Gives it a clear mask, unless it has one.
  void add_mask() {
    if (plane().mask == nullptr) workspace.zeros<std::uint16_t>(view().size()).swap_with(mask, on_gpu.mask);
  }
  void swap_noise(PlacedArray<float>& other) { other.swap_with(noise, on_gpu.noise); }
  void map_flaws() {
    if (!workspace.is_gpu()) flaws = FlawMap(plane(), image.width, image.height);
  }
};

/// Two aligned images of one shape and in one workspace, indexed by Side. Only the tuned steps for a GPU take
/// a pair that lies there, and they leave the difference there too.
struct Pair {
  std::array<Exposure, 2> exposures;
  Options options;

  [[nodiscard]] const Workspace& workspace() const { return exposures[Science].workspace; }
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
  Workspace workspace;
  LayersOnGpu on_gpu;
  std::shared_ptr<float> convolved_on_gpu;

  [[nodiscard]] OutputPlanes planes() {
    return {data_in(difference.pixels, on_gpu.pixels), data_in(noise.pixels, on_gpu.noise),
            data_in(mask.pixels, on_gpu.mask), data_in(convolved.pixels, convolved_on_gpu)};
  }
  [[nodiscard]] ImageView view() const {
    return {difference.width,
            difference.height,
            {data_in(difference.pixels, on_gpu.pixels), data_in(noise.pixels, on_gpu.noise),
             data_in(mask.pixels, on_gpu.mask)},
            /*is_difference=*/true};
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
