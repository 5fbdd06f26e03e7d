// A radio or X-ray observation in which to look for pulsars, and its files: PRESTO's .dat and .fft with their
// .inf, and SIGPROC's .tim and .fil. Every failure is an InputError that names the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.hpp"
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
  int samples = 0;  ///< In time.
  double sample_s = 0;
  double dm = 0;                    ///< The dispersion that has been taken out of a series.
  std::vector<double> channel_mhz;  ///< Of a filterbank.
  HostArray<std::uint8_t> bytes;    ///< A filterbank of up to 8 bits.
  HostArray<float> values;          ///< Anything else.

  [[nodiscard]] int channels() const {
    return kind == Kind::Filterbank ? static_cast<int>(channel_mhz.size()) : 1;
  }
};

/// Knows a SIGPROC file by its first bytes, and PRESTO's by their endings. The result is centred.
Observation read_observation(const Path& path);

/// These give the values as they are stored.
Observation read_sigproc(const Path& path);
Observation read_presto(const Path& path, Observation::Kind kind);

/// Takes each channel's mean out of real values, and scales them by a power of two so that their Fourier
/// powers fit in single precision. Refuses values that are not finite, or all equal.
void centre(Observation& observation, const std::string& source);

/// Refuses a length or a sampling time that is out of range.
void set_sampling(Observation& observation, double samples, double sample_s, const std::string& source);

/// A series of real values, or a filterbank of bytes with evenly spaced channels.
void write_sigproc(const Path& path, const Observation& observation);
/// A series, as `path` and the .inf beside it.
void write_presto(const Path& path, const Observation& observation);

}  // namespace reprise
