// The engine's options as named settings, which the library, the command and the workloads all take.
#pragma once

#include "support/parameters.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

/// dx, dy and dz.
std::vector<ParameterSpec> spacing_parameters();
Spacing spacing_of(const Parameters& parameters);

ParameterSpec op_parameter();
Op op_named(const std::string& word);

ParameterSpec border_parameter();
Border border_named(const std::string& word);

}  // namespace reprise::minkowski
