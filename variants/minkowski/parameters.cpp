#include "variants/minkowski/parameters.hpp"

#include <array>

namespace reprise::minkowski {

std::vector<ParameterSpec> extent_parameters(int largest_side) {
  std::vector<ParameterSpec> specs;
  for (const std::string axis : {"x", "y", "z"}) {
    specs.push_back({.name = "n" + axis,
                     .description = "voxels along " + axis,
                     .standard = 256.0,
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

std::vector<ParameterSpec> spacing_parameters() {
  std::vector<ParameterSpec> specs;
  for (const std::string axis : {"x", "y", "z"})
    specs.push_back({"d" + axis, "a voxel's size along " + axis, 1.0, Numbers::Real, 1e-30, 1e30});
  return specs;
}

Spacing spacing_of(const Parameters& parameters) {
  return {parameters.real("dx"), parameters.real("dy"), parameters.real("dz")};
}

ParameterSpec op_parameter() {
  return choice("op", "how a voxel of the object compares with the threshold",
                {"ge", "gt", "le", "lt", "eq", "ne"});
}

Op op_named(const std::string& word) {
  return std::array{Op::Ge, Op::Gt, Op::Le, Op::Lt, Op::Eq, Op::Ne}.at(place_in(op_parameter(), word));
}

ParameterSpec border_parameter() {
  return choice("border", "padded closes objects that the volume's faces cut, and interior leaves them open",
                {"padded", "interior"});
}

Border border_named(const std::string& word) { return word == "padded" ? Border::Padded : Border::Interior; }

ParameterSpec threshold_parameter() {
  return {"threshold", "the level that parts object from background", "auto", Numbers::Real, -1e300, 1e300,
          {"auto"}};
}

}  // namespace reprise::minkowski
