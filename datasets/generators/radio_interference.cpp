#include "datasets/generators/radio_interference.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/generators/pulsar_signal.hpp"
#include "datasets/random.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t events_purpose = 43;

// Replaces some samples of a channel by `change(value, time)`, where values are in deviations of the noise.
template <class Change>
void change_samples(Observation& observation, int channel, int first, int end, Change change) {
  const std::size_t row = static_cast<std::size_t>(channel) * observation.samples;
  for (int time = first; time < end; ++time) {
    if (observation.bytes.empty()) {
      float& value = observation.values[row + time];
      value = static_cast<float>(change(value, time));
    } else {
      std::uint8_t& byte = observation.bytes[row + time];
      byte = to_byte(change(from_byte(byte), time));
    }
  }
}

}  // namespace

void add_interference(Observation& observation, int events, std::uint64_t seed) {
  if (events == 0) return;
  const int channels = observation.channels();
  const int samples = observation.samples;
  Random random(seed, events_purpose, 0);
  const auto below = [&](int limit) { return static_cast<int>(random.uniform() * limit) % limit; };
  const auto in_all_channels = [&](auto change) {
    const int length = std::min(1 << below(7), samples / 128);
    const int first = below(samples - length);
    for (int channel = 0; channel < channels; ++channel)
      change_samples(observation, channel, first, first + length, change);
  };
  for (int event = 0; event < events; ++event) {
    const double height = random.uniform(12, 30) / std::sqrt(channels);
    in_all_channels([&](double value, int /*time*/) { return value + height; });
    in_all_channels([](double /*value*/, int /*time*/) { return -12.0; });
    if (channels == 1) continue;
    const int length = std::min(std::max(300, samples / 1024), samples / 8);
    const int first = below(samples - length);
    change_samples(observation, below(channels), first, first + length,
                   [](double value, int /*time*/) { return 3 * value; });
  }
  if (channels == 1) return;
#pragma omp parallel for
  for (int channel = 0; channel < channels; ++channel) {
    const double gain = channels >= 8 && channel == 2 ? 0 : 1 - 0.5 * channel / (channels - 1);
    const bool has_tone = channels >= 8 && channel == 5;
    change_samples(observation, channel, 0, samples, [&](double value, int time) {
      return gain * (value + (has_tone ? portable_cos_turns(time / 97.3) : 0));
    });
  }
}

}  // namespace reprise
