#include "reports/compare/steps.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace reprise {
namespace {

// A long history has many places at which noise could fake a step, so one must stand out by far.
constexpr double deviations_for_a_step = 4.5;
// With fewer runs, their scatter cannot be told from a step.
constexpr std::size_t runs_for_scatter = 5;

// The logarithms of a series, with sums from which any stretch's mean follows at once.
class LogSeries {
 public:
  explicit LogSeries(std::span<const NoisyTime> series) : sums_(1) {
    std::vector<double> moves;
    for (std::size_t k = 0; k < series.size(); ++k) {
      const NoisyTime& time = series[k];
      const Sums before = sums_.back();
      sums_.push_back({before.value + std::log(time.seconds),
                       before.margin + time.margin.value_or(margin_of_one_sample),
                       before.least + (time.margin ? time.least_margin : margin_of_one_sample)});
      if (k > 0) moves.push_back(std::abs(std::log(time.seconds / series[k - 1].seconds)));
    }
    // For normal noise, the median move between neighbours is 0.954 deviations. A few steps do not shift it.
    if (series.size() >= runs_for_scatter) scatter_ = median(moves) / 0.954;
  }

  [[nodiscard]] double mean(std::size_t first, std::size_t end) const {
    return mean_of(&Sums::value, first, end);
  }

  /// The step between two neighbouring stretches, as a multiple of the largest that noise can explain.
  [[nodiscard]] double strength(std::size_t first, std::size_t middle, std::size_t end) const {
    return std::abs(mean(middle, end) - mean(first, middle)) /
           std::hypot(margin(first, middle), margin(middle, end));
  }

  /// The place between `first` and `end` at which two levels fit best, by least squares.
  [[nodiscard]] std::size_t best_split(std::size_t first, std::size_t end) const {
    std::pair<double, std::size_t> best{-1, 0};
    for (std::size_t middle = first + 1; middle < end; ++middle) {
      const double step = mean(middle, end) - mean(first, middle);
      best = std::max(best, {step * step * static_cast<double>((middle - first) * (end - middle)), middle});
    }
    return best.second;
  }

 private:
  struct Sums {
    double value = 0;
    double margin = 0;
    double least = 0;
  };

  [[nodiscard]] double mean_of(double Sums::* part, std::size_t first, std::size_t end) const {
    return (sums_[end].*part - sums_[first].*part) / static_cast<double>(end - first);
  }

  [[nodiscard]] double margin(std::size_t first, std::size_t end) const {
    double of_one_run = std::max(mean_of(&Sums::margin, first, end), deviations_for_a_step * scatter_);
    // A run's own margin is a cautious guess at the scatter, which a longer history shows directly.
    if (sums_.size() > 2 * runs_for_scatter)
      of_one_run = std::min(of_one_run, 3 * deviations_for_a_step * scatter_);
    return std::max(of_one_run / std::sqrt(end - first), mean_of(&Sums::least, first, end));
  }

  std::vector<Sums> sums_;
  double scatter_ = 0;
};

// Starts with a level for each run, and joins the two that differ least until all that are left differ
// surely. Returns where each level starts, and then the end of the series.
std::vector<std::size_t> join_levels(const LogSeries& series, std::size_t count) {
  std::map<std::size_t, double> strengths;  // By the start of the level that follows the step.
  std::set<std::pair<double, std::size_t>> weakest;
  for (std::size_t k = 0; k <= count; ++k) strengths[k] = 0;
  const auto weigh = [&](auto step) {
    if (step->first == 0 || step->first == count) return;
    weakest.erase({step->second, step->first});
    step->second = series.strength(std::prev(step)->first, step->first, std::next(step)->first);
    weakest.emplace(step->second, step->first);
  };
  for (auto step = strengths.begin(); step != strengths.end(); ++step) weigh(step);
  while (!weakest.empty() && weakest.begin()->first <= 1) {
    const auto next = strengths.erase(strengths.find(weakest.begin()->second));
    weakest.erase(weakest.begin());
    weigh(next);
    weigh(std::prev(next));
  }
  std::vector<std::size_t> starts;
  starts.reserve(strengths.size());
  for (const auto& [start, strength] : strengths) starts.push_back(start);
  return starts;
}

}  // namespace

std::vector<TimeLevel> find_levels(std::span<const NoisyTime> series) {
  const LogSeries logarithms(series);
  std::vector<std::size_t> starts = join_levels(logarithms, series.size());
  // An early join, made on two noisy runs, may have put a run on the wrong side of a step.
  for (std::size_t k = 1; k + 1 < starts.size(); ++k)
    starts[k] = logarithms.best_split(starts[k - 1], starts[k + 1]);
  std::vector<TimeLevel> levels;
  for (std::size_t k = 0; k + 1 < starts.size(); ++k)
    levels.push_back(
        {starts[k], starts[k + 1] - starts[k], std::exp(logarithms.mean(starts[k], starts[k + 1]))});
  return levels;
}

}  // namespace reprise
