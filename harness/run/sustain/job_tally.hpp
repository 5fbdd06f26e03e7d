// Counts the jobs of a sustained run, in memory that does not grow with their number.
#pragma once

#include <cmath>
#include <map>

#include "harness/results/case.hpp"
#include "support/activity.hpp"

namespace reprise {

/// Keeps each time to within half a percent.
class LatencyHistogram {
 public:
  void add(double seconds, double count = 1);
  /// The least time that this share of the jobs did not exceed. It is empty if there are none.
  [[nodiscard]] std::optional<double> quantile(double share) const;
  /// Times as `x`, and their counts as `y`.
  [[nodiscard]] Series bins() const;

 private:
  std::map<int, double> counts_;
};

struct TimedJob {
  double since_s = 0;  ///< When its worker had finished the job before.
  double end_s = 0;
  double latency_s = 0;
  double jobs = 1;  ///< It is less than 1 for a part of a problem.
  ActivityTimes activities{};
};

/// The jobs that overlap a window of time, which starts at 0.
class JobTally {
 public:
  static constexpr int slices = 20;

  explicit JobTally(double seconds) : seconds_(seconds) {}

  /// Each slice of the window gets the part of the job that lies in it, so a long job needs no long window.
  void add(const TimedJob& job);

  [[nodiscard]] double jobs_per_s() const;
  [[nodiscard]] TimeSeries speed() const;
  /// Of whole jobs. One of several parts lasts from the start of its first part to the end of its last, and
  /// parts start one after another at the window's rate.
  [[nodiscard]] LatencyHistogram latencies() const;
  [[nodiscard]] int job_parts() const { return static_cast<int>(std::lround(1 / jobs_in_part_)); }
  [[nodiscard]] const ActivityTimes& activities() const { return activities_; }

 private:
  double seconds_;
  std::array<double, slices> jobs_{};
  LatencyHistogram latencies_;  // Of parts.
  double jobs_in_part_ = 1;
  ActivityTimes activities_{};
};

}  // namespace reprise
