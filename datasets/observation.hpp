// A radio or X-ray observation in which to look for pulsars.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/host_array.hpp"

namespace reprise {

constexpr int fewest_time_samples = 256;
constexpr int most_time_samples = 1 << 30;
constexpr int most_channels = 1 << 16;

/// The whole channels from `first` up to `end`, one after another in memory. One of the pointers is null.
template <class Byte, class Value>
struct BasicChannelWindow {
  int first = 0;
  int end = 0;
  int samples = 0;
  Byte* bytes = nullptr;
  Value* values = nullptr;

  [[nodiscard]] std::size_t start_of(int channel) const {
    return static_cast<std::size_t>(channel - first) * samples;
  }

  /// Calls `work` with a pointer to the channel's first sample, which is a byte or a float.
  template <class Work>
  void with_channel(int channel, Work work) const {
    if (bytes != nullptr) {
      work(bytes + start_of(channel));
    } else {
      work(values + start_of(channel));
    }
  }
};
using ChannelWindow = BasicChannelWindow<const std::uint8_t, const float>;
using EditableWindow = BasicChannelWindow<std::uint8_t, float>;

/// Room for the times from `first` up to `end` of each channel in turn. One of the pointers is null.
struct TimeSlab {
  static constexpr int step = 64;  ///< A slab starts at a multiple of this, so at a whole byte of any file.

  int first = 0;
  int end = 0;
  std::uint8_t* bytes = nullptr;
  float* values = nullptr;

  [[nodiscard]] std::size_t length() const { return end - first; }
};

class ChannelFile;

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
  /// If this is set, it holds a filterbank's samples in place of the two arrays, and copies of the
  /// observation share them. That happens only if the caller of read_observation() arranges it.
  std::shared_ptr<ChannelFile> file;
  /// If one of these is set, it holds the samples in a GPU's memory, in place of the two arrays. The
  /// functions of this header cannot read them there.
  std::shared_ptr<std::uint8_t> bytes_on_gpu;
  std::shared_ptr<float> values_on_gpu;

  [[nodiscard]] int channels() const {
    return kind == Kind::Filterbank ? static_cast<int>(channel_mhz.size()) : 1;
  }
  [[nodiscard]] bool has_bytes() const;

  /// These pass over all the channels in order, wherever they are kept. Samples in memory make one window.
  /// Throws InputError if the file fails.
  void read_windows(const std::function<void(const ChannelWindow&)>& read) const;
  void edit_windows(const std::function<void(const EditableWindow&)>& edit);
  [[nodiscard]] std::vector<float> copy_of_channel(int channel) const;
};

/// Is shown a filterbank when only its header has been read. It may give the filterbank a `file`. If it does
/// not, it must have made sure that the samples fit in memory.
using PlaceSamples = std::function<void(Observation& filterbank, bool has_bytes)>;

/// For the readers of files. Makes room for the samples, as bytes or as floats, and has `fill` write them in
/// slabs, in order of time. `place` may be empty.
void load_samples(Observation& observation, bool has_bytes, const std::string& source,
                  const PlaceSamples& place, const std::function<void(const TimeSlab&)>& fill);

/// Seconds by which a dispersion measure of 1 pc/cm^3 delays one frequency behind another, with PRESTO's
/// constant.
inline double dispersion_delay(double mhz, double reference_mhz) {
  return (1 / (mhz * mhz) - 1 / (reference_mhz * reference_mhz)) / 0.000241;
}

/// Takes each channel's mean out of real values, and scales them by a power of two so that their Fourier
/// powers fit in single precision. Samples that are not finite, or are absurdly large, become 0, with a note.
/// Refuses a spectrum that has such values, and data that are constant.
void centre(Observation& observation, const std::string& source);

// These three are the decisions of centre(), for code that makes its passes over the samples elsewhere.

/// largest_believable() reads a channel's samples at these steps. Given only those, it reads them all.
inline std::size_t believable_step(std::size_t samples) { return (samples / 1024) | 1U; }

/// Beside a sample of a greater magnitude, single precision would lose the channel's noise. Such a sample is
/// a flipped bit, or a flag such as the largest float.
float largest_believable(std::span<const float> values);

/// Returns the power of two, and makes the note or the refusal. `spread` is the sum over the channels of
/// their samples' mean distance from one of them.
float scale_for_centring(Observation& observation, std::size_t missing, double spread,
                         const std::string& source);

/// Refuses frequencies that are too low, or all the same.
void require_channel_frequencies(const std::vector<double>& mhz, const std::string& source);

/// Refuses a length or a sampling time that is out of range.
void set_sampling(Observation& observation, double samples, double sample_s, const std::string& source);

}  // namespace reprise
