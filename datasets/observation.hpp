// A radio or X-ray observation in which to look for pulsars, in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/host_array.hpp"

namespace reprise {

constexpr int fewest_time_samples = 256;
constexpr int most_time_samples = 1 << 30;
constexpr int most_channels = 1 << 16;

struct Observation {
  enum class Kind : char {
    Series,
    Spectrum,    ///< Of a series: the real and imaginary parts of bins 0 to samples / 2 - 1.
    Filterbank,  ///< One whole channel after another.
  };

  Kind kind = Kind::Series;
  int samples = 0;  ///< The number of samples in time.
  double sample_s = 0;
  double dm = 0;                    ///< The dispersion that has been taken out of a series.
  std::vector<double> channel_mhz;  ///< The frequency of each channel of a filterbank.
  HostArray<std::uint8_t> bytes;    ///< A filterbank of up to 8 bits.
  HostArray<float> values;          ///< Anything else.
  std::vector<std::string> notes;   ///< What was assumed or left out in reading it.

  [[nodiscard]] int channels() const {
    return kind == Kind::Filterbank ? static_cast<int>(channel_mhz.size()) : 1;
  }
};

/// Seconds by which a dispersion measure of 1 pc/cm^3 delays one frequency behind another, with PRESTO's
/// constant.
inline double dispersion_delay(double mhz, double reference_mhz) {
  return (1 / (mhz * mhz) - 1 / (reference_mhz * reference_mhz)) / 0.000241;
}

/// Takes each channel's mean out of real values, and scales them by a power of two so that their Fourier
/// powers fit in single precision. Samples that are not finite, or are absurdly large, become 0, with a note.
/// Refuses a spectrum that has such values, and data that are constant.
void centre(Observation& observation, const std::string& source);

/// Refuses frequencies that are too low, or all the same.
void require_channel_frequencies(const std::vector<double>& mhz, const std::string& source);

/// Refuses a length or a sampling time that is out of range.
void set_sampling(Observation& observation, double samples, double sample_s, const std::string& source);

}  // namespace reprise
