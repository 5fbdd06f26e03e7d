// The engine's options as named settings, which the library, the command and the workloads all take.
#pragma once

#include "support/parameters.hpp"
#include "variants/subtraction/model/options.hpp"

namespace reprise::subtraction {

std::vector<ParameterSpec> kernel_parameters();
KernelModel kernel_model_of(const Parameters& parameters);

/// The kernel's parameters, and those of the fit and the output.
std::vector<ParameterSpec> fit_parameters();
Options options_of(const Parameters& parameters);

}  // namespace reprise::subtraction
