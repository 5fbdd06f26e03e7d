// The parameters of the generated pulsars, which the workloads share.
#pragma once

#include "variants/pulsar/engine/settings.hpp"

namespace reprise::pulsar {

ParameterSpec duty_parameter();
/// A generated pulse's height over the noise of one sample, or a word for its whole Fourier power.
ParameterSpec snr_parameter();
double snr_of(const Parameters& parameters, double samples);

}  // namespace reprise::pulsar
