#include "harness/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace reprise {
namespace {

constexpr double tail = 0.025;

// How many samples may be left out at each end.
std::size_t samples_outside_interval(std::size_t count) {
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  std::size_t outside = 0;
  while (cdf(below_median, static_cast<double>(outside + 1)) <= tail) ++outside;
  return outside;
}

void widen_for_launches(Timing& timing, std::span<const int> launches) {
  std::map<int, std::vector<double>> by_launch;
  for (std::size_t i = 0; i < launches.size(); ++i) by_launch[launches[i]].push_back(timing.samples[i]);
  if (by_launch.size() < 2) return;
  std::vector<double> logs;
  for (const auto& [launch, samples] : by_launch) {
    const double middle = median(samples);
    if (middle <= 0) return;
    logs.push_back(std::log(middle));
  }
  const auto count = static_cast<double>(logs.size());
  const double mean = std::reduce(logs.begin(), logs.end()) / count;
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  const double margin =
      quantile(boost::math::students_t(count - 1), 1 - tail) * std::sqrt(squares / (count - 1) / count);
  timing.low = std::min(timing.low, std::exp(mean - margin));
  timing.high = std::max(timing.high, std::exp(mean + margin));
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Timing summarise(std::vector<double> samples, std::span<const int> launches) {
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const bool extremes = sorted.size() < samples_for_interval;
  const std::size_t outside = extremes ? 0 : samples_outside_interval(sorted.size());
  Timing timing{.median = median(sorted),
                .low = sorted[outside],
                .high = sorted[sorted.size() - 1 - outside],
                .extremes = extremes,
                .samples = std::move(samples)};
  if (!extremes) widen_for_launches(timing, launches);
  return timing;
}

std::optional<Timing> with_confidence(Timing timing, std::span<const int> launches) {
  if (timing.samples.size() < 2) return std::nullopt;
  if (!timing.extremes) return timing;
  std::vector<int> groups(launches.begin(), launches.end());
  groups.resize(timing.samples.size());
  if (groups.front() == groups.back()) std::iota(groups.begin(), groups.end(), 0);
  widen_for_launches(timing, groups);
  return timing;
}

}  // namespace reprise
