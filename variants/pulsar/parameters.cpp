#include "variants/pulsar/parameters.hpp"

#include <cmath>
#include <numeric>

#include "datasets/pulsar_signal.hpp"

namespace reprise::pulsar {

// The words are in the order of the enumeration.
ParameterSpec algorithm_parameter() {
  return choice("algorithm", "of the harmonic sum; presto is the poster's equation 1",
                {"presto", "max", "bin", "greedy"});
}

Algorithm algorithm_named(const std::string& word) {
  return static_cast<Algorithm>(place_in(algorithm_parameter(), word));
}

ParameterSpec harmonics_parameter() {
  return {"harmonics", "the most that are summed; sums are tested at 1, 2, 4 and so on up to that",
          16.0,        Numbers::Whole,
          1,           most_harmonics};
}

ParameterSpec duty_parameter() {
  return {"duty", "a pulse's width at half its height, in periods", 0.05, Numbers::Real, 0.002, 0.9, {},
          true};
}

ParameterSpec zmax_parameter(double standard) {
  return {"zmax", "the largest drift of the highest harmonic, in Fourier bins", standard, Numbers::Whole, 0,
          1200};
}

ParameterSpec snr_parameter() {
  return {"snr",
          "a pulse's height over one sample's noise; faint is a Fourier power of 200, and bright of 100,000",
          "faint",
          Numbers::Real,
          0,
          1e4,
          {"faint", "bright"},
          true};
}

double snr_of(const Parameters& parameters, double samples) {
  if (const auto snr = parameters.number("snr")) return *snr;
  const std::vector<double> powers = harmonic_powers(parameters.real("duty"));
  const double wanted = parameters.text("snr") == "faint" ? 200 : 1e5;
  return std::sqrt(wanted / (samples * std::accumulate(powers.begin(), powers.end(), 0.0)));
}

}  // namespace reprise::pulsar
