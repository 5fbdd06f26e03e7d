#include "reports/compare/ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace reprise {
namespace {

// A steady case moves by up to 4% between runs, whatever its samples say.
constexpr double least_margin = 0.05;
constexpr double steady_spread = 0.06;
constexpr double drift_per_spread = 3;

// Half the range of the middle 80% of the samples, on a logarithmic scale.
double spread_of(const Case& passed) {
  std::vector<double> samples = passed.total.samples;
  std::ranges::sort(samples);
  const auto at = [&](std::size_t tenths) {
    const std::size_t place = tenths * (samples.size() - 1);
    return std::lerp(std::log(samples[place / 10]), std::log(samples[(place + 9) / 10]),
                     static_cast<double>(place % 10) / 10);
  };
  return (at(9) - at(1)) / 2;
}

// A machine whose samples scatter is sharing its hardware, and then drifts by more than any one case shows.
double drift_of(const std::vector<Case>& cases, bool on_gpu) {
  double sum = 0;
  int count = 0;
  for (const Case& one : cases) {
    if (!one.is_timed() || uses_gpu(one.needs) != on_gpu || one.total.samples.size() < 2) continue;
    sum += spread_of(one);
    ++count;
  }
  return sum > steady_spread * count ? drift_per_spread * sum / count : 0;
}

}  // namespace

TimingNoise::TimingNoise(const std::vector<Case>& cases)
    : on_cpu_(drift_of(cases, false)), on_gpu_(drift_of(cases, true)) {}

std::optional<double> TimingNoise::of(const Case& passed) const {
  const Estimate time = median_of(passed.total.samples, passed.processes);
  if (!time.bounded) return std::nullopt;
  return std::max(
      {std::log(time.high / time.low) / 2, spread_of(passed), uses_gpu(passed.needs) ? on_gpu_ : on_cpu_});
}

std::vector<std::string> TimingNoise::noisy_processors() const {
  std::vector<std::string> kinds;
  if (on_cpu_ > 0) kinds.emplace_back("CPU");
  if (on_gpu_ > 0) kinds.emplace_back("GPU");
  return kinds;
}

Estimate time_ratio(const Case& first, const TimingNoise& first_noise, const Case& second,
                    const TimingNoise& second_noise) {
  const double ratio = second.median_s() / first.median_s();
  const auto first_margin = first_noise.of(first);
  const auto second_margin = second_noise.of(second);
  if (!first_margin || !second_margin) return {.value = ratio, .low = ratio, .high = ratio, .bounded = false};
  const double factor = std::exp(std::max(std::hypot(*first_margin, *second_margin), least_margin));
  return {.value = ratio, .low = ratio / factor, .high = ratio * factor};
}

std::string to_string(SpeedVerdict verdict) {
  constexpr std::array names{"faster", "slower", "undecided"};
  return names.at(static_cast<std::size_t>(verdict));
}

SpeedVerdict verdict_on(const Estimate& ratio) {
  if (!ratio.bounded || (ratio.low <= 1 && ratio.high >= 1)) return SpeedVerdict::Undecided;
  return ratio.value > 1 ? SpeedVerdict::Slower : SpeedVerdict::Faster;
}

}  // namespace reprise
