// Generated spectra and planes: noise, with a pulsar in each series.
#pragma once

#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

/// snr, duty and interference.
std::vector<ParameterSpec> signal_parameters();
ParameterSpec sweep_parameter();

/// Fills in the powers, injections and sweep of an input that has its plan.
void generate_powers(const InputRequest& request, SumProblem::Input& input);

}  // namespace reprise::pulsar
