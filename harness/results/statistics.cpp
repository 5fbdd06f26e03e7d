#include "harness/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <map>
#include <numeric>

namespace reprise {
namespace {

namespace statistics = boost::math::statistics;

constexpr double tail = 0.025;  // The probability on each side of a 95% interval.

// How many samples the median's interval may leave out at each end, by the sign test.
std::size_t samples_outside_interval(std::size_t count) {
  const boost::math::binomial below_median(static_cast<double>(count), 0.5);
  std::size_t outside = 0;
  while (cdf(below_median, static_cast<double>(outside + 1)) <= tail) ++outside;
  return outside;
}

std::map<int, std::vector<double>> by_process(std::span<const double> samples,
                                              std::span<const int> processes) {
  std::map<int, std::vector<double>> groups;
  for (std::size_t i = 0; i < std::min(samples.size(), processes.size()); ++i)
    groups[processes[i]].push_back(samples[i]);
  return groups;
}

double deviation(std::span<const double> values) {
  return std::sqrt(statistics::sample_variance(values.begin(), values.end()));
}

void widen(Estimate& estimate, double value) {
  estimate.low = std::min(estimate.low, value);
  estimate.high = std::max(estimate.high, value);
}

void widen_to_student(Estimate& estimate, std::span<const double> values) {
  if (values.size() < 2) return;
  const auto count = static_cast<double>(values.size());
  const double margin =
      quantile(boost::math::students_t(count - 1), 1 - tail) * deviation(values) / std::sqrt(count);
  for (const double side : {-margin, margin})
    widen(estimate, statistics::mean(values.begin(), values.end()) + side);
}

void widen_for_processes(Timing& timing, std::span<const int> processes) {
  const auto groups = by_process(timing.samples, processes);
  if (groups.size() < 2) return;
  std::vector<double> logs;
  for (const auto& [process, samples] : groups) {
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

Timing summarise(std::vector<double> samples, std::span<const int> processes) {
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const bool extremes = sorted.size() < samples_for_interval;
  const std::size_t outside = extremes ? 0 : samples_outside_interval(sorted.size());
  Timing timing{.median = median(sorted),
                .low = sorted[outside],
                .high = sorted[sorted.size() - 1 - outside],
                .extremes = extremes,
                .samples = std::move(samples)};
  if (!extremes) widen_for_processes(timing, processes);
  return timing;
}

std::optional<Timing> with_confidence(Timing timing, std::span<const int> processes) {
  if (timing.samples.size() < 2) return std::nullopt;
  if (!timing.extremes) return timing;
  std::vector<int> groups(processes.begin(), processes.end());
  groups.resize(timing.samples.size());
  if (groups.front() == groups.back()) std::iota(groups.begin(), groups.end(), 0);
  widen_for_processes(timing, groups);
  return timing;
}

Estimate mean_of(std::span<const double> samples, std::span<const int> processes) {
  const double mean = statistics::mean(samples.begin(), samples.end());
  Estimate estimate{.value = mean, .low = mean, .high = mean, .bounded = samples.size() > 1};
  std::vector<double> means;
  for (const auto& [process, own] : by_process(samples, processes)) means.push_back(statistics::mean(own));
  widen_to_student(estimate, samples);
  widen_to_student(estimate, means);
  // A time is above 0, however wide its interval.
  estimate.low = std::max(estimate.low, std::min(std::ranges::min(samples), 1e-3 * mean));
  return estimate;
}

Estimate deviation_of(std::span<const double> samples, std::span<const int> processes) {
  if (samples.size() < 2) return {.bounded = false};
  const auto freedom = static_cast<double>(samples.size() - 1);
  const double value = deviation(samples);
  Estimate estimate = Estimate::exact(value);
  for (const double side : {tail, 1 - tail})
    widen(estimate, value * std::sqrt(freedom / quantile(boost::math::chi_squared(freedom), side)));
  for (const auto& [process, own] : by_process(samples, processes)) {
    if (own.size() > 2) widen(estimate, deviation(own));
  }
  return estimate;
}

}  // namespace reprise
