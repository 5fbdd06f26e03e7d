#include "variants/minkowski/engine/settings.hpp"

#include <array>

namespace reprise::minkowski {

std::vector<ParameterSpec> spacing_parameters() {
  std::vector<ParameterSpec> specs;
  for (const std::string axis : {"x", "y", "z"})
    specs.push_back({.name = "d" + axis,
                     .description = "a voxel's size along " + axis,
                     .default_value = 1.0,
                     .numbers = Numbers::Real,
                     .low = 1e-30,
                     .high = 1e30});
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
  return std::array{Op::Ge, Op::Gt, Op::Le, Op::Lt, Op::Eq, Op::Ne}.at(word_index(op_parameter(), word));
}

ParameterSpec border_parameter() {
  return choice("border", "padded closes objects that the volume's faces cut, and interior leaves them open",
                {"padded", "interior"});
}

Border border_named(const std::string& word) { return word == "padded" ? Border::Padded : Border::Interior; }

}  // namespace reprise::minkowski
