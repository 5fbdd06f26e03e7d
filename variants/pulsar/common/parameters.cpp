#include "variants/pulsar/common/parameters.hpp"

#include <cmath>
#include <numeric>

#include "datasets/generators/pulsar_signal.hpp"

namespace reprise::pulsar {

ParameterSpec duty_parameter() {
  return {.name = "duty",
          .description = "a pulse's width at half its height, in periods",
          .default_value = 0.05,
          .numbers = Numbers::Real,
          .low = 0.002,
          .high = 0.9,
          .generator_only = true};
}

ParameterSpec snr_parameter() {
  return {
      .name = "snr",
      .description =
          "a pulse's height over one sample's noise; faint is a Fourier power of 200, and bright of 100,000",
      .default_value = "faint",
      .numbers = Numbers::Real,
      .low = 0,
      .high = 1e4,
      .words = {"faint", "bright"},
      .generator_only = true};
}

double snr_of(const Parameters& parameters, double samples) {
  if (const auto snr = parameters.number("snr")) return *snr;
  const std::vector<double> powers = harmonic_powers(parameters.real("duty"));
  const double wanted = parameters.text("snr") == "faint" ? 200 : 1e5;
  return std::sqrt(wanted / (samples * std::accumulate(powers.begin(), powers.end(), 0.0)));
}

}  // namespace reprise::pulsar
