// The rules that work on an observation's samples while they lie on a GPU. The CPU has tuned code of its own
// for the same jobs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/host_device.hpp"

namespace reprise::pulsar {

/// One whole channel after another. One of the pointers is null.
struct ChannelsOnGpu {
  std::uint8_t* bytes = nullptr;
  float* values = nullptr;
  int count = 0;
  int samples = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t index(int channel, int sample) const {
    return static_cast<std::size_t>(channel) * samples + sample;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE float at(int channel, int sample) const {
    return bytes != nullptr ? static_cast<float>(bytes[index(channel, sample)])
                            : values[index(channel, sample)];
  }
  /// A channel's first samples follow its last.
  [[nodiscard]] REPRISE_HOST_DEVICE int wrapped(int sample) const {
    return sample < samples ? sample : sample - samples;
  }
};

struct ReadAtSteps {
  ChannelsOnGpu channels;
  int step;

  REPRISE_HOST_DEVICE float operator()(int k, int channel) const { return channels.at(channel, k * step); }
};

/// How the samples of one channel are judged, and then changed.
struct ChannelLevels {
  float limit = INFINITY;  ///< A sample of a greater magnitude is missing, as NaN is.
  float centre = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE bool has(float value) const { return std::abs(value) <= limit; }
};

struct SampleSums {
  double offsets = 0;    ///< From the channel's centre.
  double distances = 0;  ///< The same without their signs.
  float highest = 0;
  int missing = 0;
};

/// Sums every `parts`-th sample of a channel, so that neighbouring threads read neighbouring samples.
struct SumPartOfChannel {
  ChannelsOnGpu channels;
  const ChannelLevels* levels;
  int parts;

  REPRISE_HOST_DEVICE SampleSums operator()(int part, int channel) const {
    const ChannelLevels own = levels[channel];
    SampleSums sums;
    for (int sample = part; sample < channels.samples; sample += parts) {
      const float value = channels.at(channel, sample);
      const double offset = own.has(value) ? double{value} - own.centre : 0;
      sums = {sums.offsets + offset, sums.distances + std::abs(offset), std::max(sums.highest, value),
              sums.missing + (own.has(value) ? 0 : 1)};
    }
    return sums;
  }
};

struct CentreSample {
  float* values;
  std::size_t samples;
  const ChannelLevels* levels;
  float scale;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const {
    const ChannelLevels own = levels[i / samples];
    values[i] = own.has(values[i]) ? (values[i] - own.centre) * scale : 0;
  }
};

struct SumDelayedChannels {
  ChannelsOnGpu channels;
  const int* delays;

  REPRISE_HOST_DEVICE float operator()(std::size_t time) const {
    float sum = 0;
    for (int channel = 0; channel < channels.count; ++channel)
      sum += channels.at(channel, channels.wrapped(static_cast<int>(time) + delays[channel]));
    return sum;
  }
};

struct PhaseBin {
  double sum = 0;
  double count = 0;
};

/// Sums one channel over the times that fall in one bin of phase. A fixed order makes the sums repeatable,
/// which atomic additions would not.
struct SumPhaseBin {
  ChannelsOnGpu channels;
  int first_channel;
  const int* delays;
  const int* times;   ///< Sorted by their bins.
  const int* starts;  ///< Where each bin's are, and then where the last ends.
  bool wraps;         ///< If not, a time that a channel lacks is left out.

  REPRISE_HOST_DEVICE PhaseBin operator()(int bin, int row) const {
    const int channel = first_channel + row;
    PhaseBin own;
    for (int k = starts[bin]; k < starts[bin + 1]; ++k) {
      const int sample = wraps ? channels.wrapped(times[k] + delays[channel]) : times[k] + delays[channel];
      if (sample >= 0 && sample < channels.samples)
        own = {own.sum + channels.at(channel, sample), own.count + 1};
    }
    return own;
  }
};

/// What is left of a sample without the pulse. Bytes are spread over more of their range, so that rounding
/// them again adds little noise.
template <class T>
REPRISE_HOST_DEVICE T without_pulse(T sample, float pulse, float spread) {
  const double left = sample - pulse;
  return static_cast<T>(std::is_same_v<T, float> ? left : std::clamp(128.5 + spread * left, 0.0, 255.0));
}

struct SubtractPulse {
  ChannelsOnGpu channels;
  int first_channel;
  const int* delays;
  const std::uint16_t* bin_of;  ///< It points at time 0.
  const float* pulses;          ///< One for each channel from the first on.
  int bins;
  float spread;

  REPRISE_HOST_DEVICE void operator()(int sample, int row) const {
    const int channel = first_channel + row;
    const float pulse = pulses[row * bins + bin_of[sample - delays[channel]]];
    const std::size_t i = channels.index(channel, sample);
    if (channels.bytes != nullptr) {
      channels.bytes[i] = without_pulse(channels.bytes[i], pulse, spread);
    } else {
      channels.values[i] = without_pulse(channels.values[i], pulse, spread);
    }
  }
};

}  // namespace reprise::pulsar
