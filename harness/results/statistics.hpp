// Summaries of timed samples. Wherever a function takes `processes`, that gives for each sample the number of
// the process that took it. Samples of one process share its luck, such as where its memory lies. So wherever
// there are several processes, each counts once, however many samples it took.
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
  /// If several processes measured the value, what each of them found, in their order.
  std::vector<double> by_process;

  static Estimate exact(double number) { return {.value = number, .low = number, .high = number}; }
};

/// The fewest samples whose range holds the median with 95% confidence.
constexpr int samples_for_interval = 6;

/// `values` must not be empty.
double median(std::vector<double> values);

/// The median of each process's samples, in the order of the processes.
std::vector<double> process_medians(std::span<const double> samples, std::span<const int> processes);

/// For one process, the interval comes from order statistics, and assumes no distribution. For several, the
/// median is that of their medians, and the interval is Student's on the logarithms of those.
Timing summarise(std::vector<double> samples, std::span<const int> processes = {});

/// The median with bounds that hold at 95%, as a verdict needs. The extremes of a few samples are too narrow
/// for that, so they are widened to Student's interval of their logarithms. A single sample has no bounds.
Estimate median_of(std::span<const double> samples, std::span<const int> processes);

/// The mean, for a paper that prints one, with Student's 95% interval. `samples` must not be empty.
Estimate mean_of(std::span<const double> samples, std::span<const int> processes);

/// How many standard errors a 95% interval reaches to either side. `freedom` may be infinite.
double student_factor(double freedom);

/// The standard deviation. The bounds hold the chi-squared 95% interval. Times have heavier tails than that
/// assumes, so the bounds also hold each process's own deviation. A single sample gives 0, with no bounds.
Estimate deviation_of(std::span<const double> samples, std::span<const int> processes);

}  // namespace reprise
