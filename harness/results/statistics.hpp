// Summaries of timed samples. Wherever a function takes `processes`, that gives for each sample the number of
// the process that took it.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace reprise {

/// Raw samples in seconds, their median, and bounds on that median at 95%.
struct Timing {
  double median = 0;
  double low = 0;
  double high = 0;
  bool extremes = false;  ///< With too few samples for an interval, `low` and `high` are the extremes.
  std::vector<double> samples;
};

/// A value with bounds on it.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  bool bounded = true;  ///< False if the value rests on a single sample, whose spread is unknown.

  static Estimate exact(double number) { return {.value = number, .low = number, .high = number}; }
};

/// The fewest samples whose range holds the median with 95% confidence.
constexpr int samples_for_interval = 6;

/// `values` must not be empty.
double median(std::vector<double> values);

/// The interval comes from order statistics, and assumes no distribution. If several processes took the
/// samples, it is widened to hold Student's interval of the logarithms of their medians.
Timing summarise(std::vector<double> samples, std::span<const int> processes = {});

/// Returns the timing with bounds that hold at 95%, as a verdict needs. The extremes of a few samples are too
/// narrow for that, so they are widened to Student's interval of the processes, or of the samples if there
/// was one process. A single sample has no bounds.
std::optional<Timing> with_confidence(Timing timing, std::span<const int> processes);

/// The mean, for a paper that prints one. The bounds hold Student's 95% interval of the samples, and also
/// that of the processes' means. `samples` must not be empty.
Estimate mean_of(std::span<const double> samples, std::span<const int> processes);

/// The standard deviation. The bounds hold the chi-squared 95% interval. Times have heavier tails than that
/// assumes, so the bounds also hold each process's own deviation. A single sample gives 0, with no bounds.
Estimate deviation_of(std::span<const double> samples, std::span<const int> processes);

}  // namespace reprise
