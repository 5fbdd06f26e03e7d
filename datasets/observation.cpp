#include "datasets/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <span>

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

// Beside a sample of a greater magnitude, single precision would lose the channel's noise. Such a sample is a
// flipped bit, or a flag such as the largest float. The noise is taken from samples at even steps.
float largest_believable(std::span<const float> values) {
  constexpr float least_flag = 1e37F;
  std::vector<float> some;
  for (std::size_t k = 0; k < values.size(); k += (values.size() / 1024) | 1U) {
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

bool has_constant_channels(const Observation& observation) {
  for (auto start = observation.bytes.begin(); start != observation.bytes.end();
       start += observation.samples) {
    if (!std::equal(start + 1, start + observation.samples, start)) return false;
  }
  return true;
}

}  // namespace

void centre(Observation& observation, const std::string& source) {
  const auto channel = [&](int number) {
    return std::span(observation.values)
        .subspan(std::size_t{1} * number * observation.samples, observation.samples);
  };
  const bool is_spectrum = observation.kind == Observation::Kind::Spectrum;
  if (is_spectrum) observation.values[0] = observation.values[1] = 0;  // The mean, and the Nyquist term.
  std::vector<Summary> summaries(observation.values.empty() ? 0 : observation.channels());
  const auto channels = static_cast<int>(summaries.size());
  std::size_t missing = 0;
#pragma omp parallel for if (channels > 1) reduction(+ : missing)
  for (int number = 0; number < channels; ++number) {
    summaries[number] = summarise(channel(number));
    // A spectrum's lines may stand far above its noise.
    const float limit = is_spectrum ? FLT_MAX : largest_believable(channel(number));
    if (std::isfinite(summaries[number].spread) && summaries[number].largest <= limit) continue;
    missing += fill_missing(channel(number), limit);
    summaries[number] = summarise(channel(number));
  }
  if (missing > 0 && (is_spectrum || missing == observation.values.size()))
    throw InputError(
        fmt::format("{}: has {} NaN or infinite values, of {}", source, missing, observation.values.size()));
  if (missing > 0)
    observation.notes.push_back(
        fmt::format("{} samples are missing, NaN, infinite or absurdly large, and are left out", missing));
  double spread = 0;
  for (const Summary& summary : summaries) spread += summary.spread;

  if (spread == 0 && has_constant_channels(observation))
    throw InputError(source + ": is constant in time, so there is nothing to search");
  if (summaries.empty()) return;

  const auto scale = static_cast<float>(std::ldexp(1.0, std::clamp(-std::ilogb(spread), -126, 126)));
#pragma omp parallel for if (channels > 1)
  for (int number = 0; number < channels; ++number) {
    const auto mean = static_cast<float>(is_spectrum ? 0 : summaries[number].mean);
    for (float& value : channel(number)) value = (value - mean) * scale;
  }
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
