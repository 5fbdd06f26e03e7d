#include "datasets/generators/pulsar_signal.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/host_device.hpp"

namespace reprise {
namespace {

enum Purpose : std::uint8_t { WhiteNoise = 40, RedNoise, Phase };

double concentration(double duty) { return std::numbers::ln2 / (1 - portable_cos_turns(duty / 2)); }

class PulseTrain {
 public:
  PulseTrain(const Pulsar& pulsar, double seconds, double phase)
      : pulsar_(pulsar), seconds_(seconds), phase_(phase), profile_(steps + 2) {
    const double kappa = concentration(pulsar.duty);
    for (int step = 0; step < std::ssize(profile_); ++step)
      profile_[step] = pulsar.snr * portable_exp(kappa * (portable_cos_turns(1.0 * step / steps) - 1));
  }

  [[nodiscard]] double at(double time, double delay_per_dm) const {
    time -= pulsar_.dm * delay_per_dm;
    const double part = time / seconds_;
    const double turns = phase_ + pulsar_.frequency_hz * time + pulsar_.z / 2 * (part * part - part);
    const double place = (turns - std::floor(turns)) * steps;
    const auto step = static_cast<int>(place);
    return profile_[step] + (place - step) * (profile_[step + 1] - profile_[step]);
  }

 private:
  static constexpr int steps = 1 << 14;

  Pulsar pulsar_;
  double seconds_;
  double phase_;
  std::vector<double> profile_;
};

std::vector<float> random_walk(const ObservationSpec& spec) {
  std::vector<float> walk(spec.red_noise > 0 ? spec.samples : 0);
  Random random(spec.seed, RedNoise, 0);
  double place = 0;
  for (float& value : walk) value = static_cast<float>(place += spec.red_noise * random.normal_pair()[0]);
  return walk;
}

}  // namespace

Observation make_observation(const ObservationSpec& spec) {
  constexpr double top_mhz = 1500;
  constexpr double band_mhz = 300;
  constexpr int piece = 1 << 14;
  Observation observation{.samples = spec.samples, .sample_s = spec.sample_s};
  const bool is_filterbank = spec.channels > 1;
  if (is_filterbank) {
    observation.kind = Observation::Kind::Filterbank;
    for (int channel = 0; channel < spec.channels; ++channel)
      observation.channel_mhz.push_back(top_mhz - band_mhz * channel / spec.channels);
    observation.bytes.resize(std::size_t{1} * spec.channels * spec.samples);
  } else {
    observation.values.resize(spec.samples);
  }
  std::vector<PulseTrain> trains;
  trains.reserve(spec.pulsars.size());
  for (const Pulsar& pulsar : spec.pulsars)
    trains.emplace_back(pulsar, spec.samples * spec.sample_s,
                        Random(spec.seed, Phase, trains.size()).uniform());
  const std::vector<float> walk = random_walk(spec);
  const double share = 1 / std::sqrt(spec.channels);

#pragma omp parallel for collapse(2)
  for (int channel = 0; channel < spec.channels; ++channel) {
    for (int start = 0; start < spec.samples; start += piece) {
      const std::size_t row = std::size_t{1} * channel * spec.samples;
      const double delay = is_filterbank ? dispersion_delay(observation.channel_mhz[channel], top_mhz) : 0;
      Random random(spec.seed, WhiteNoise, row + start);
      std::array<double, 2> noise{};
      for (int time = start; time < std::min(start + piece, spec.samples); ++time) {
        if (time % 2 == 0) noise = random.normal_pair();
        double signal = walk.empty() ? 0 : walk[time];
        for (const PulseTrain& train : trains) signal += train.at(time * spec.sample_s, delay);
        const double value = noise[time % 2] + share * signal;
        if (is_filterbank) {
          observation.bytes[row + time] = to_byte(value);
        } else {
          observation.values[time] = static_cast<float>(value);
        }
      }
    }
  }
  return observation;
}

// Harmonic i has the amplitude exp(-kappa) I_i(kappa). The ratios of those Bessel functions follow from their
// recurrence, run downwards, and their scale from the pulse's height of 1.
std::vector<double> harmonic_powers(double duty) {
  const double kappa = concentration(duty);
  const auto count = static_cast<int>(8 * std::sqrt(kappa)) + 16;
  std::vector<double> amplitudes(count);
  double ratio = 0;
  for (int harmonic = count; harmonic > 0; --harmonic)
    amplitudes[harmonic - 1] = ratio = 1 / (2 * harmonic / kappa + ratio);
  double height = 1;
  double product = 1;
  for (double& amplitude : amplitudes) {
    amplitude = product *= amplitude;
    height += 2 * amplitude;
  }
  for (double& amplitude : amplitudes) amplitude *= amplitude / (height * height);
  return amplitudes;
}

void fill_with_noise(std::span<float> powers, Random random) {
  for (float& power : powers) {
    double uniform = random.uniform();
    // One draw has 32 bits, which would end the tail at 23.
    if (uniform < 0x1p-12) uniform += random.uniform(-0x1p-33, 0x1p-33);
    power = static_cast<float>(-portable_log(uniform));
  }
}

void add_line(std::span<float> powers, double position, double power, double reach, Random& random) {
  const auto end = std::min<std::int64_t>(std::ssize(powers), std::llround(std::ceil(position + reach)));
  for (auto bin = std::max<std::int64_t>(1, std::llround(std::ceil(position - reach))); bin < end; ++bin) {
    const double distance = static_cast<double>(bin) - position;
    const double sinc = std::abs(distance) < 1e-6
                            ? 1
                            : portable_cos_turns(distance / 2 - 0.25) / (std::numbers::pi * distance);
    const double signal = std::sqrt(power) * sinc;
    const double noise = powers[bin];
    const double cross = 2 * signal * std::sqrt(noise) * portable_cos_turns(random.uniform());
    powers[bin] = static_cast<float>(std::max(0.0, noise + signal * signal + cross));
  }
}

}  // namespace reprise
