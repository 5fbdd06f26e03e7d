// The input of the two workloads that follow the paper's listings.
#pragma once

#include "datasets/dead_leaves.hpp"
#include "harness/registry.hpp"

namespace reprise::pcasift {

/// Its parameters and sizes.
inline WorkloadInfo picture_workload(std::string description, std::vector<std::string> stages) {
  const auto size = [](double width, double height) {
    return std::vector<Parameters>{{{{"width", width}, {"height", height}}}};
  };
  return {.field = "pcasift",
          .description = std::move(description),
          .stages = std::move(stages),
          .parameters = {{"width", "in pixels", 515.0, Numbers::Whole, 1, largest_side},
                         {"height", "in pixels", 439.0, Numbers::Whole, 1, largest_side}},
          .sizes = {{"quick", size(200, 160)}, {"paper", size(515, 439)}, {"large", size(8192, 4096)}}};
}

inline Image<float> generate_picture(const InputRequest& request, int number) {
  return dead_leaves(request.parameters.integer("width"), request.parameters.integer("height"), 0.2,
                     request.seed, number);
}

}  // namespace reprise::pcasift
