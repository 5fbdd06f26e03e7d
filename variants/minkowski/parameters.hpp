// The settings that both workloads and the command share.
#pragma once

#include "harness/results/parameters.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

/// nx, ny and nz.
std::vector<ParameterSpec> extent_parameters(int largest_side);
Extent extent_of(const Parameters& parameters);
Parameters cube(double side);

/// dx, dy and dz.
std::vector<ParameterSpec> spacing_parameters();
Spacing spacing_of(const Parameters& parameters);

ParameterSpec op_parameter();
Op op_named(const std::string& word);

ParameterSpec border_parameter();
Border border_named(const std::string& word);

/// A level, or "auto" for the one that suits the generated field.
ParameterSpec threshold_parameter();

}  // namespace reprise::minkowski
