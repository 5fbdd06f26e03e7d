// The generated images that both workloads take.
#pragma once

#include "harness/workload_info.hpp"
#include "variants/subtraction/common/star_field_files.hpp"
#include "variants/subtraction/engine/settings.hpp"

namespace reprise::subtraction {

/// `width` and `height`, of a generated image.
std::vector<ParameterSpec> shape_parameters();
StarFieldSpec star_field_of(const InputRequest& request);
std::map<std::string, std::vector<Parameters>> image_sizes();

/// Makes the request's star field, unless its folder has it already.
StarFieldFiles generated_pair(const InputRequest& request);

}  // namespace reprise::subtraction
