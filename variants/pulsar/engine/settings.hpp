// The engines' options as named settings, which the library, the command and the workloads all take.
#pragma once

#include "support/parameters.hpp"
#include "variants/pulsar/model/search_plan.hpp"
#include "variants/pulsar/model/sum_job.hpp"

namespace reprise::pulsar {

ParameterSpec algorithm_parameter();
Algorithm algorithm_named(const std::string& word);

ParameterSpec harmonics_parameter();
ParameterSpec zmax_parameter(double default_value);

/// harmonics, sigma and trials.
std::vector<ParameterSpec> sum_parameters();
SumOptions sum_options(Algorithm algorithm, const Parameters& parameters);

/// All the settings but `dm`, `ignored` and `sift`.
std::vector<ParameterSpec> search_parameters();
SearchSettings search_settings(const Parameters& parameters);

}  // namespace reprise::pulsar
