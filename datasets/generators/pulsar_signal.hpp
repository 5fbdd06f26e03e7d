// Von Mises pulses in white noise: in time, or straight in a power spectrum.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "datasets/observation.hpp"
#include "datasets/random.hpp"

namespace reprise {

struct Pulsar {
  double frequency_hz = 0;  ///< Its mean over the observation.
  double duty = 0.05;       ///< The pulse's full width at half maximum, in periods.
  double snr = 0;           ///< The pulse's height over the deviation of one sample, with all channels added.
  double z = 0;             ///< Acceleration, as the Fourier bins by which the frequency drifts.
  double dm = 0;
};

struct ObservationSpec {
  int samples = 0;
  double sample_s = 64e-6;
  int channels = 1;      ///< Several make a filterbank of bytes, from 1500 MHz down to 1200.
  double red_noise = 0;  ///< The step of a random walk, in deviations of one sample.
  std::vector<Pulsar> pulsars;
  std::uint64_t seed = 0;
};

Observation make_observation(const ObservationSpec& spec);

/// How a generated filterbank stores a value that is in deviations of its noise.
constexpr std::uint8_t to_byte(double value) {
  return static_cast<std::uint8_t>(std::clamp(96.5 + 16 * value, 0.0, 255.0));
}
constexpr double from_byte(std::uint8_t byte) { return (byte - 96) / 16.0; }

/// The mean Fourier power of the first harmonic, the second and so on, for an `snr` of 1 in one sample and
/// noise of power 1. It grows with the number of samples and with the square of `snr`.
std::vector<double> harmonic_powers(double duty);

/// The powers of white noise: exponential, with a mean of 1.
void fill_with_noise(std::span<float> powers, Random random);

/// Adds a sinusoid's amplitude to that of the noise, up to `reach` bins either side of `position`.
void add_line(std::span<float> powers, double position, double power, double reach, Random& random);

}  // namespace reprise
