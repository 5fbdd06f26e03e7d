// The parameters that both workloads share, beyond the settings of the engine.
#pragma once

#include "variants/minkowski/engine/settings.hpp"

namespace reprise::minkowski {

/// nx, ny and nz.
std::vector<ParameterSpec> extent_parameters(int largest_side);
Extent extent_of(const Parameters& parameters);
Parameters cube(double side);

/// A level, or "auto" for the one that suits the generated field.
ParameterSpec threshold_parameter();

}  // namespace reprise::minkowski
