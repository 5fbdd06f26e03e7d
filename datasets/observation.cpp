#include "datasets/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>

#include "datasets/channel_file.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

struct Summary {
  double mean = 0;
  double spread = 0;  // The mean distance from the first value.
  float largest = 0;  // In magnitude.
};

Summary summarise(std::span<const float> values) {
  const double first = values.front();
  double sum = 0;
  double distance = 0;
  float largest = 0;
  // NOLINTBEGIN(modernize-loop-convert): OpenMP needs the index.
#pragma omp simd reduction(+ : sum, distance) reduction(max : largest) simdlen(8)
  for (std::size_t k = 0; k < values.size(); ++k) {
    sum += values[k] - first;
    distance += std::abs(values[k] - first);
    largest = std::max(largest, std::abs(values[k]));
  }
  // NOLINTEND(modernize-loop-convert)
  const auto count = static_cast<double>(values.size());
  return {first + sum / count, distance / count, largest};
}

[[noreturn]] void refuse_constant(const std::string& source) {
  throw InputError(source + ": is constant in time, so there is nothing to search");
}

// Gives the mean of the others to samples that are NaN or of a magnitude over `limit`, and returns how many
// there were.
std::size_t fill_missing(std::span<float> values, float limit) {
  const auto is_missing = [&](float value) { return std::isnan(value) || std::abs(value) > limit; };
  double sum = 0;
  std::size_t present = 0;
  for (const float value : values) {
    sum += is_missing(value) ? 0 : value;
    present += is_missing(value) ? 0 : 1;
  }
  std::ranges::replace_if(values, is_missing,
                          static_cast<float>(present > 0 ? sum / static_cast<double>(present) : 0));
  return values.size() - present;
}

bool has_constant_bytes(const Observation& observation) {
  bool are_constant = true;
  for (int channel = 0; channel < observation.channels() && are_constant; ++channel) {
    const std::uint8_t* const start =
        observation.file ? observation.file->read(channel, channel + 1).bytes
                         : &observation.bytes[static_cast<std::size_t>(channel) * observation.samples];
    are_constant = std::equal(start + 1, start + observation.samples, start);
  }
  return are_constant;
}

// Threads that fill a stretch of time each would all fault in the same huge pages at once, and all but one
// would clear each in vain.
template <class T>
T* allocate_in_parallel(HostArray<T>& array, std::size_t size) {
  constexpr std::size_t page = 4096 / sizeof(T);
  array.resize(size);
#pragma omp parallel for schedule(dynamic, 512) if (size > 1024 * page)
  for (std::size_t k = 0; k < size; k += page) array[k] = 0;
  return array.data();
}

template <class Window, class Data>
Window whole_window(Data& observation) {
  return {.end = observation.channels(),
          .samples = observation.samples,
          .bytes = observation.bytes.empty() ? nullptr : observation.bytes.data(),
          .values = observation.bytes.empty() ? observation.values.data() : nullptr};
}

}  // namespace

bool Observation::has_bytes() const { return file ? file->has_bytes() : !bytes.empty() || bytes_on_gpu; }

void Observation::read_windows(const std::function<void(const ChannelWindow&)>& read) const {
  if (!file) read(whole_window<ChannelWindow>(*this));
  for (int first = 0; file && first < channels();) {
    const EditableWindow window = file->read(first, channels());
    read({window.first, window.end, samples, window.bytes, window.values});
    first = window.end;
  }
}

void Observation::edit_windows(const std::function<void(const EditableWindow&)>& edit) {
  if (!file) edit(whole_window<EditableWindow>(*this));
  for (int first = 0; file && first < channels();) {
    const EditableWindow window = file->read(first, channels());
    edit(window);
    file->write(window);
    first = window.end;
  }
}

std::vector<float> Observation::copy_of_channel(int channel) const {
  std::vector<float> copy;
  const auto assign = [&](const auto* row) { copy.assign(row, row + samples); };
  if (file) {
    file->read(channel, channel + 1).with_channel(channel, assign);
  } else {
    whole_window<ChannelWindow>(*this).with_channel(channel, assign);
  }
  return copy;
}

void load_samples(Observation& observation, bool has_bytes, const std::string& source,
                  const PlaceSamples& place, const std::function<void(const TimeSlab&)>& fill) {
  const std::size_t size = static_cast<std::size_t>(observation.samples) * observation.channels();
  if (place && observation.kind == Observation::Kind::Filterbank) {
    place(observation, has_bytes);
  } else {
    require_memory(static_cast<double>(size) * (has_bytes ? 1 : 4), "split " + source + " in time");
  }
  if (!observation.file) {
    fill({.end = observation.samples,
          .bytes = has_bytes ? allocate_in_parallel(observation.bytes, size) : nullptr,
          .values = has_bytes ? nullptr : allocate_in_parallel(observation.values, size)});
  }
  for (int first = 0; observation.file && first < observation.samples;) {
    const TimeSlab slab = observation.file->slab_from(first);
    fill(slab);
    observation.file->write(slab);
    first = slab.end;
  }
}

float largest_believable(std::span<const float> values) {
  constexpr float least_flag = 1e37F;
  std::vector<float> some;
  for (std::size_t k = 0; k < values.size(); k += believable_step(values.size())) {
    if (std::abs(values[k]) < least_flag) some.push_back(values[k]);
  }
  const auto quantile = [&](std::ptrdiff_t tenths) {
    const auto place = some.begin() + std::ssize(some) * tenths / 10;
    std::ranges::nth_element(some, place);
    return *place;
  };
  if (some.empty()) return least_flag;
  const float level = quantile(5);
  for (float& value : some) value = std::abs(value - level);
  std::erase(some, 0.0F);  // Most counts of photons may be 0.
  return some.empty() ? least_flag : std::min(least_flag, std::abs(level) + 0x1p24F * quantile(9));
}

float scale_for_centring(Observation& observation, std::size_t missing, double spread,
                         const std::string& source) {
  const std::size_t size = static_cast<std::size_t>(observation.channels()) * observation.samples;
  if (missing > 0 && (observation.kind == Observation::Kind::Spectrum || missing == size))
    throw InputError(fmt::format("{}: has {} NaN or infinite values, of {}", source, missing, size));
  if (missing > 0)
    observation.notes.push_back(
        fmt::format("{} samples are missing, NaN, infinite or absurdly large, and are left out", missing));
  if (spread == 0) refuse_constant(source);
  return static_cast<float>(std::ldexp(1.0, std::clamp(-std::ilogb(spread), -126, 126)));
}

void centre(Observation& observation, const std::string& source) {
  if (observation.has_bytes()) {
    if (has_constant_bytes(observation)) refuse_constant(source);
    return;
  }
  const auto channel = [](const EditableWindow& window, int number) {
    return std::span(window.values + window.start_of(number), window.samples);
  };
  const bool is_spectrum = observation.kind == Observation::Kind::Spectrum;
  if (is_spectrum) observation.values[0] = observation.values[1] = 0;  // The mean, and the Nyquist term.
  std::vector<Summary> summaries(observation.channels());
  std::size_t missing = 0;
  observation.edit_windows([&](const EditableWindow& window) {
#pragma omp parallel for if (window.end > window.first + 1) reduction(+ : missing)
    for (int number = window.first; number < window.end; ++number) {
      const std::span<float> values = channel(window, number);
      summaries[number] = summarise(values);
      // A spectrum's lines may stand far above its noise.
      const float limit = is_spectrum ? FLT_MAX : largest_believable(values);
      if (std::isfinite(summaries[number].spread) && summaries[number].largest <= limit) continue;
      missing += fill_missing(values, limit);
      summaries[number] = summarise(values);
    }
  });
  double spread = 0;
  for (const Summary& summary : summaries) spread += summary.spread;
  const float scale = scale_for_centring(observation, missing, spread, source);
  observation.edit_windows([&](const EditableWindow& window) {
#pragma omp parallel for if (window.end > window.first + 1)
    for (int number = window.first; number < window.end; ++number) {
      const auto mean = static_cast<float>(is_spectrum ? 0 : summaries[number].mean);
      for (float& value : channel(window, number)) value = (value - mean) * scale;
    }
  });
}

void require_channel_frequencies(const std::vector<double>& mhz, const std::string& source) {
  if (!std::ranges::all_of(mhz, [](double one) { return one >= 1 && one < 1e7; }) ||
      (mhz.size() > 1 && mhz.front() == mhz.back()))
    throw InputError(source +
                     ": its header does not give each channel a frequency of its own, of 1 MHz or more");
}

void set_sampling(Observation& observation, double samples, double sample_s, const std::string& source) {
  if (samples < fewest_time_samples || samples > most_time_samples || samples != std::floor(samples))
    throw InputError(fmt::format("{}: has {} samples in time; a search takes from {} to {}", source, samples,
                                 fewest_time_samples, most_time_samples));
  if (std::isnan(sample_s) || sample_s < 1e-12 || sample_s > 1e9)
    throw InputError(fmt::format("{}: its sampling time of {} s is not usable", source, sample_s));
  observation.samples = static_cast<int>(samples);
  observation.sample_s = sample_s;
}

}  // namespace reprise
