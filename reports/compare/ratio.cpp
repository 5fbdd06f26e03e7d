#include "reports/compare/ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace reprise {
namespace {

// Whatever their samples say, steady times move by up to 4% between runs on a host, and by up to 2% on a GPU.
// A ratio has two sides, whose margins add in quadrature.
constexpr double least_margin_on_host = 0.05 / std::numbers::sqrt2;
constexpr double least_margin_on_gpu = 0.02 / std::numbers::sqrt2;
// Launching a kernel or waking a thread takes a few microseconds more in one process than in another.
constexpr double jitter_s = 10e-6 / std::numbers::sqrt2;
constexpr int many_processes = 5;
constexpr double steady_on_gpu = 0.025;
constexpr double steady_spread = 0.06;
constexpr double drift_per_spread = 3;

// Half the range of the middle 80% of the samples, on a logarithmic scale.
double spread_of(std::vector<double> samples) {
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
  std::vector<double> spreads;
  for (const Case& one : cases) {
    if (one.is_timed() && uses_gpu(one.needs) == on_gpu && one.total.samples.size() > 1)
      spreads.push_back(spread_of(one.total.samples));
  }
  const double typical = spreads.empty() ? 0 : median(spreads);
  return typical > steady_spread ? drift_per_spread * typical : 0;
}

// The range of three or more processes' medians. Of five or more, it leaves out the one that lies farthest
// from the rest, which does not move their median either.
double range_of_processes(std::vector<double> medians) {
  std::ranges::sort(medians);
  const std::size_t last = medians.size() - 1;
  if (medians.size() < many_processes) return std::log(medians[last] / medians[0]);
  return std::log(std::min(medians[last] / medians[1], medians[last - 1] / medians[0]));
}

// What the samples themselves say of the median. Fewer than three processes cannot show the noise between
// processes, for which twice the spread then stands.
double own_noise(std::span<const double> samples, std::span<const int> processes, double spread) {
  const std::vector<double> medians = process_medians(samples, processes);
  if (medians.size() == 2) return std::max(std::abs(std::log(medians[0] / medians[1])), 2 * spread);
  const Estimate time = median_of(samples, processes);
  const double half_width = std::log(time.high / time.low) / 2;
  return medians.size() > 2 ? std::min(half_width, range_of_processes(medians))
                            : std::max(half_width, 2 * spread);
}

}  // namespace

TimingNoise::TimingNoise(const std::vector<Case>& cases)
    : on_cpu_(drift_of(cases, false)), on_gpu_(drift_of(cases, true)) {}

NoisyTime TimingNoise::of(const Case& passed, const Timing& timing) const {
  const std::vector<double>& samples = timing.samples;
  if (samples.empty()) return {.seconds = timing.median};
  NoisyTime time{.seconds = summarise(samples, passed.processes).median};
  if (samples.size() < 2 || std::ranges::min(samples) <= 0) return time;
  const bool on_gpu = uses_gpu(passed.needs);
  const double spread = spread_of(samples);
  const double own = own_noise(samples, passed.processes, spread);
  double margin = std::max({least_margin_on_host, own, spread, on_gpu ? on_gpu_ : on_cpu_});
  // A time that waits for the host scatters, so one that is steadier than that is the GPU's alone. A few
  // processes may agree by chance, so their own noise is doubled.
  const bool is_well_known = passed.process_count() >= many_processes && own < steady_on_gpu;
  if (on_gpu) margin = std::min(margin, std::max(least_margin_on_gpu, is_well_known ? own : 2 * own));
  const double jitter = std::log1p(jitter_s / time.seconds);
  time.margin = std::max(margin, jitter);
  time.least_margin = std::max(std::min(margin, least_margin_on_host), jitter);
  return time;
}

std::vector<std::string> TimingNoise::noisy_processors() const {
  std::vector<std::string> kinds;
  if (on_cpu_ > 0) kinds.emplace_back("CPU");
  if (on_gpu_ > 0) kinds.emplace_back("GPU");
  return kinds;
}

NoisyTime time_for_each_job(const SustainedRun& run) {
  // One run cannot show how much the next would differ. A node's speed drifts over seconds, so that all the
  // slices of a short run are off together.
  constexpr double settled_s = 60;
  const double least_margin =
      0.05 * std::cbrt(settled_s / std::clamp(run.seconds.value_or(settled_s), 1.0, settled_s));
  NoisyTime time{.seconds = 1 / run.jobs_per_s, .least_margin = least_margin};
  if (!run.speed || run.speed->values.size() < 2) return time;
  const Estimate mean = mean_of(run.speed->values, {});
  if (mean.value > 0) time.margin = std::max(least_margin, std::log(mean.high / mean.value));
  return time;
}

Estimate time_ratio(const NoisyTime& first, const NoisyTime& second) {
  const double ratio = second.seconds / first.seconds;
  if (!first.margin || !second.margin) return {.value = ratio, .low = ratio, .high = ratio, .bounded = false};
  const double factor = std::exp(std::hypot(*first.margin, *second.margin));
  return {.value = ratio, .low = ratio / factor, .high = ratio * factor};
}

std::string to_string(SpeedVerdict verdict) {
  constexpr std::array names{"faster", "slower", "same", "undecided"};
  return names.at(static_cast<std::size_t>(verdict));
}

SpeedVerdict verdict_on(const Estimate& ratio) {
  if (!ratio.bounded) return SpeedVerdict::Undecided;
  if (ratio.low > 1) return SpeedVerdict::Slower;
  if (ratio.high < 1) return SpeedVerdict::Faster;
  const bool is_close = ratio.high <= same_within && ratio.low >= 1 / same_within;
  return is_close ? SpeedVerdict::Same : SpeedVerdict::Undecided;
}

}  // namespace reprise
