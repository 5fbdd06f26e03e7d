#include "variants/minkowski/common/parameters.hpp"

namespace reprise::minkowski {

std::vector<ParameterSpec> extent_parameters(int largest_side) {
  std::vector<ParameterSpec> specs;
  for (const std::string axis : {"x", "y", "z"}) {
    specs.push_back({.name = "n" + axis,
                     .description = "voxels along " + axis,
                     .default_value = 256.0,
                     .low = 1,
                     .high = static_cast<double>(largest_side),
                     .generator_only = true});
  }
  return specs;
}

Extent extent_of(const Parameters& parameters) {
  return checked_extent(parameters.real("nx"), parameters.real("ny"), parameters.real("nz"), "nx, ny and nz");
}

Parameters cube(double side) { return {{{"nx", side}, {"ny", side}, {"nz", side}}}; }

ParameterSpec threshold_parameter() {
  return {.name = "threshold",
          .description = "the level that parts object from background",
          .default_value = "auto",
          .numbers = Numbers::Real,
          .low = -1e300,
          .high = 1e300,
          .words = {"auto"}};
}

}  // namespace reprise::minkowski
