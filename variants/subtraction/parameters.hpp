// The parameters that both workloads, and `reprise subtract`, share.
#pragma once

#include "datasets/star_field.hpp"
#include "harness/registry.hpp"
#include "variants/subtraction/model/options.hpp"

namespace reprise::subtraction {

/// `width` and `height`, of a generated image.
std::vector<ParameterSpec> shape_parameters();
StarFieldSpec star_field_of(const InputRequest& request);
std::map<std::string, std::vector<Parameters>> image_sizes();

std::vector<ParameterSpec> kernel_parameters();
KernelModel kernel_model_of(const Parameters& parameters);

/// The kernel's parameters, and those of the fit and the output.
std::vector<ParameterSpec> fit_parameters();
Options options_of(const Parameters& parameters);

/// Makes the request's star field, unless its folder has it already.
StarFieldFiles generated_pair(const InputRequest& request);

}  // namespace reprise::subtraction
