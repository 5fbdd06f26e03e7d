#include "harness/results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <map>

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

// The mean of two or more values, with Student's interval.
Estimate student_interval(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = statistics::mean(values.begin(), values.end());
  const double margin = student_factor(count - 1) * deviation(values) / std::sqrt(count);
  return {.value = mean, .low = mean - margin, .high = mean + margin};
}

// The median of two or more times, with Student's interval of their logarithms. A time of 0 has no logarithm,
// and then the bounds are the extremes.
Estimate interval_on_logarithms(std::vector<double> times) {
  const auto [least, most] = std::ranges::minmax(times);
  const double middle = median(times);
  if (least <= 0 || least == most) return {.value = middle, .low = least, .high = most};
  for (double& time : times) time = std::log(time);
  const Estimate logarithm = student_interval(times);
  return {.value = middle,
          .low = std::min(std::exp(logarithm.low), middle),
          .high = std::max(std::exp(logarithm.high), middle)};
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double student_factor(double freedom) { return quantile(boost::math::students_t(freedom), 1 - tail); }

std::vector<double> process_medians(std::span<const double> samples, std::span<const int> processes) {
  std::vector<double> medians;
  for (const auto& [process, own] : by_process(samples, processes)) medians.push_back(median(own));
  return medians;
}

Timing summarise(std::vector<double> samples, std::span<const int> processes) {
  if (const std::vector<double> medians = process_medians(samples, processes); medians.size() > 1) {
    const Estimate pooled = interval_on_logarithms(medians);
    return {.median = pooled.value, .low = pooled.low, .high = pooled.high, .samples = std::move(samples)};
  }
  std::vector<double> sorted = samples;
  std::ranges::sort(sorted);
  const bool extremes = sorted.size() < samples_for_interval;
  const std::size_t outside = extremes ? 0 : samples_outside_interval(sorted.size());
  return {.median = median(sorted),
          .low = sorted[outside],
          .high = sorted[sorted.size() - 1 - outside],
          .extremes = extremes,
          .samples = std::move(samples)};
}

Estimate median_of(std::span<const double> samples, std::span<const int> processes) {
  const Timing timing = summarise({samples.begin(), samples.end()}, processes);
  Estimate estimate{
      .value = timing.median, .low = timing.low, .high = timing.high, .bounded = samples.size() > 1};
  if (std::vector<double> medians = process_medians(samples, processes); medians.size() > 1)
    estimate.by_process = std::move(medians);
  if (timing.extremes && estimate.bounded) {
    const Estimate wider = interval_on_logarithms(timing.samples);
    for (const double bound : {wider.low, wider.high}) widen(estimate, bound);
  }
  return estimate;
}

Estimate mean_of(std::span<const double> samples, std::span<const int> processes) {
  if (samples.size() < 2)
    return {.value = samples[0], .low = samples[0], .high = samples[0], .bounded = false};
  std::vector<double> means;
  for (const auto& [process, own] : by_process(samples, processes)) means.push_back(statistics::mean(own));
  Estimate estimate = student_interval(means.size() > 1 ? std::span<const double>(means) : samples);
  if (means.size() > 1) estimate.by_process = means;
  // A time is above 0, however wide its interval.
  estimate.low = std::max(estimate.low, std::min(std::ranges::min(samples), 1e-3 * estimate.value));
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
