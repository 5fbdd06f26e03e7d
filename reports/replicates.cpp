#include "reports/replicates.hpp"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <map>

namespace reprise {
namespace {

namespace statistics = boost::math::statistics;

constexpr double tail = 0.025;

std::map<int, std::vector<double>> by_launch(std::span<const double> samples, std::span<const int> launches) {
  std::map<int, std::vector<double>> groups;
  for (std::size_t i = 0; i < std::min(samples.size(), launches.size()); ++i)
    groups[launches[i]].push_back(samples[i]);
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

}  // namespace

Estimate mean_of(std::span<const double> samples, std::span<const int> launches) {
  const double mean = statistics::mean(samples.begin(), samples.end());
  Estimate estimate{mean, mean, mean, samples.size() > 1};
  std::vector<double> means;
  for (const auto& [launch, own] : by_launch(samples, launches)) means.push_back(statistics::mean(own));
  widen_to_student(estimate, samples);
  widen_to_student(estimate, means);
  // A time is above 0, however wide its interval.
  estimate.low = std::max(estimate.low, std::min(std::ranges::min(samples), 1e-3 * mean));
  return estimate;
}

Estimate deviation_of(std::span<const double> samples, std::span<const int> launches) {
  if (samples.size() < 2) return {.bounded = false};
  const auto freedom = static_cast<double>(samples.size() - 1);
  const double value = deviation(samples);
  Estimate estimate{value, value, value};
  for (const double side : {tail, 1 - tail})
    widen(estimate, value * std::sqrt(freedom / quantile(boost::math::chi_squared(freedom), side)));
  for (const auto& [launch, own] : by_launch(samples, launches)) {
    if (own.size() > 2) widen(estimate, deviation(own));
  }
  return estimate;
}

}  // namespace reprise
