// The input of the two workloads that follow the paper's listings.
#pragma once

#include "datasets/formats/npy.hpp"
#include "datasets/generators/dead_leaves.hpp"
#include "harness/workload_info.hpp"

namespace reprise::pcasift {

/// The description of a workload that takes such a picture, with its parameters and sizes.
inline WorkloadInfo picture_workload(std::string description, std::vector<std::string> stages) {
  const auto size = [](double width, double height) {
    return std::vector<Parameters>{{{{"width", width}, {"height", height}}}};
  };
  return {.field = "pcasift",
          .description = std::move(description),
          .stages = std::move(stages),
          .parameters = {{.name = "width",
                          .description = "in pixels",
                          .default_value = 515.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = largest_side},
                         {.name = "height",
                          .description = "in pixels",
                          .default_value = 439.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = largest_side}},
          .sizes = {{"quick", size(200, 160)}, {"paper", size(515, 439)}, {"large", size(8192, 4096)}}};
}

/// These two exchange a picture with an outside program.
inline void write_picture(const Path& file, const Image<float>& picture) {
  const std::array sides{picture.height, picture.width};
  write_npy(file, {sides.begin(), sides.end()}, picture.pixels);
}
inline void read_picture(const Path& file, Image<float>& picture) {
  const std::array sides{picture.height, picture.width};
  picture.pixels = read_npy<float>(file, {sides.begin(), sides.end()});
}

inline Image<float> generate_picture(const InputRequest& request, int number) {
  return dead_leaves(request.parameters.integer("width"), request.parameters.integer("height"), 0.2,
                     request.seed, number);
}

}  // namespace reprise::pcasift
