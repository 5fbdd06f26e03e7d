#include "harness/run/sustain/job_tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprise {
namespace {

constexpr double bins_per_e_fold = 100;

double seconds_of_bin(int bin) { return std::exp(bin / bins_per_e_fold); }

}  // namespace

void LatencyHistogram::add(double seconds, double count) {
  counts_[static_cast<int>(std::lround(bins_per_e_fold * std::log(std::max(seconds, 1e-9))))] += count;
}

std::optional<double> LatencyHistogram::quantile(double share) const {
  double all = 0;
  for (const auto& [bin, count] : counts_) all += count;
  double so_far = 0;
  for (const auto& [bin, count] : counts_) {
    so_far += count;
    if (so_far / all >= share) return seconds_of_bin(bin);
  }
  return std::nullopt;
}

Series LatencyHistogram::bins() const {
  Series series;
  for (const auto& [bin, count] : counts_) {
    series.x.push_back(seconds_of_bin(bin));
    series.y.push_back(count);
  }
  return series;
}

void JobTally::add(const TimedJob& job) {
  if (job.end_s <= 0 || job.since_s >= seconds_) return;
  const double end_s = std::max(job.end_s, job.since_s + 1e-9);
  const double slice_s = seconds_ / slices;
  for (int k = static_cast<int>(std::max(job.since_s, 0.0) / slice_s); k < slices && k * slice_s < end_s;
       ++k) {
    const double within_s = std::min(end_s, (k + 1) * slice_s) - std::max(job.since_s, k * slice_s);
    jobs_.at(k) += job.jobs * within_s / (end_s - job.since_s);
  }
  latencies_.add(job.latency_s);
  jobs_in_part_ = job.jobs;
  std::ranges::transform(activities_, job.activities, activities_.begin(), std::plus());
}

LatencyHistogram JobTally::latencies() const {
  if (jobs_in_part_ == 1) return latencies_;
  const double until_last_part_s = (1 - jobs_in_part_) / jobs_per_s();
  LatencyHistogram whole;
  const Series parts = latencies_.bins();
  for (std::size_t k = 0; k < parts.x.size(); ++k) whole.add(until_last_part_s + parts.x[k], parts.y[k]);
  return whole;
}

double JobTally::jobs_per_s() const { return std::reduce(jobs_.begin(), jobs_.end()) / seconds_; }

TimeSeries JobTally::speed() const {
  TimeSeries speed;
  for (int k = 0; k < slices; ++k) {
    speed.seconds.push_back(seconds_ * (k + 1) / slices);
    speed.values.push_back(jobs_.at(k) * slices / seconds_);
  }
  return speed;
}

}  // namespace reprise
