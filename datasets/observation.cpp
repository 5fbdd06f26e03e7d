#include "datasets/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

struct Summary {
  double mean = 0;
  double spread = 0;  // The mean distance from the first value.
};

Summary summarise(std::span<const float> values) {
  const double first = values.front();
  double sum = 0;
  double distance = 0;
  // NOLINTBEGIN(modernize-loop-convert): OpenMP needs the index.
#pragma omp simd reduction(+ : sum, distance) simdlen(8)
  for (std::size_t k = 0; k < values.size(); ++k) {
    sum += values[k] - first;
    distance += std::abs(values[k] - first);
  }
  // NOLINTEND(modernize-loop-convert)
  const auto count = static_cast<double>(values.size());
  return {first + sum / count, distance / count};
}

[[noreturn]] void refuse_non_finite(const Observation& observation, const std::string& source) {
  const auto is_bad = [](float value) { return !std::isfinite(value); };
  const auto first = std::ranges::find_if(observation.values, is_bad) - observation.values.begin();
  std::string place = observation.kind == Observation::Kind::Spectrum
                          ? fmt::format("bin {}", first / 2)
                          : fmt::format("sample {}", first % observation.samples);
  if (observation.channels() > 1) place += fmt::format(" of channel {}", first / observation.samples);
  throw InputError(
      fmt::format("{}: has NaN or infinite values ({}, the first at {}); replace them with the mean", source,
                  std::ranges::count_if(observation.values, is_bad), place));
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
#pragma omp parallel for if (channels > 1)
  for (int number = 0; number < channels; ++number) summaries[number] = summarise(channel(number));
  double spread = 0;
  for (const Summary& summary : summaries) spread += summary.spread;
  if (!std::isfinite(spread)) refuse_non_finite(observation, source);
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
