// The settings that the workloads and the command share.
#pragma once

#include "harness/results/parameters.hpp"
#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

ParameterSpec algorithm_parameter();
Algorithm algorithm_named(const std::string& word);

ParameterSpec harmonics_parameter();
ParameterSpec duty_parameter();
ParameterSpec zmax_parameter(double standard);
/// The rows of a plane: z = -zmax to zmax in steps of 2, with an odd zmax rounded up.
constexpr int rows_for(int zmax) { return 2 * pieces(zmax, 2) + 1; }

/// A generated pulse's height over the noise of one sample, or a word for its whole Fourier power.
ParameterSpec snr_parameter();
double snr_of(const Parameters& parameters, double samples);

}  // namespace reprise::pulsar
