#include "harness/run/sustain/node_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "harness/run/sustain/node_limit.hpp"

namespace reprise {
namespace {

constexpr double notable_fall = 0.05;

// A stream's case has just these two series.
enum TallySeries : char { Latencies, Activities };

struct DeviceRun {
  double jobs_per_s = 0;
  std::optional<TimeSeries> speed;
  std::optional<TimeSeries> clock_mhz;
  std::optional<double> gpu_watts;
  std::optional<double> cpu_watts;
};

// By the device's number.
using DeviceRuns = std::map<int, DeviceRun>;

void add_curve(std::optional<TimeSeries>& sum, const TimeSeries& curve, double factor) {
  if (!sum) sum = {.seconds = curve.seconds, .values = std::vector<double>(curve.values.size())};
  for (std::size_t k = 0; k < curve.values.size(); ++k) sum->values.at(k) += factor * curve.values[k];
}

void add_to_device(const SustainedRun& run, const Energy& energy, DeviceRun& device) {
  device.jobs_per_s += run.jobs_per_s;
  if (run.speed) add_curve(device.speed, *run.speed, 1);
  if (run.clock_mhz) device.clock_mhz = run.clock_mhz;
  if (energy.gpu_j) device.gpu_watts = *energy.gpu_j * run.jobs_per_s;
  if (energy.cpu_j) device.cpu_watts = *energy.cpu_j * run.jobs_per_s;
}

// The fraction by which the last quarter of `values` is below the first.
double fall_of(std::span<const double> values) {
  const std::size_t quarter = std::max<std::size_t>(values.size() / 4, 1);
  const auto sum = [](std::span<const double> part) { return std::reduce(part.begin(), part.end()); };
  const double first = sum(values.first(quarter));
  const double fall = first > 0 ? 1 - sum(values.last(quarter)) / first : 0;
  return std::abs(fall) < 1e-9 ? 0 : fall;  // Jobs that span the whole run differ only by rounding.
}

struct CombinedCurve {
  std::optional<TimeSeries> sum;
  std::optional<double> worst_fall;
};

// Adds up one curve of every device, times `factor`. Empty if a device lacks that curve.
CombinedCurve combine_curves(const DeviceRuns& devices, std::optional<TimeSeries> DeviceRun::* which,
                             double factor) {
  CombinedCurve combined;
  for (const auto& [number, device] : devices) {
    const auto& curve = device.*which;
    if (!curve) return {};
    add_curve(combined.sum, *curve, factor);
    combined.worst_fall = std::max(combined.worst_fall, std::optional(fall_of(curve->values)));
  }
  return combined;
}

void add_curves(const DeviceRuns& devices, SustainedRun& node, std::vector<std::string>& notes) {
  const CombinedCurve speed = combine_curves(devices, &DeviceRun::speed, 1);
  const CombinedCurve clock = combine_curves(devices, &DeviceRun::clock_mhz, 1.0 / std::ssize(devices));
  node.speed = speed.sum;
  node.speed_fall = speed.worst_fall;
  node.clock_mhz = clock.sum;
  node.clock_fall = clock.worst_fall;
  if (speed.sum) node.seconds = speed.sum->seconds.back();
  for (const auto& [quantity, fall] : {std::pair{"speed", node.speed_fall}, {"clock", node.clock_fall}}) {
    if (fall && *fall > notable_fall)
      notes.push_back(fmt::format("under sustained load the {} fell by {:.0f}%", quantity, 100 * *fall));
  }
}

void add_energy(const DeviceRuns& devices, SustainedRun& node) {
  // Every stream reads the same CPU packages, so the first device's reading covers the whole node.
  if (const auto watts = devices.begin()->second.cpu_watts) node.cpu_j = *watts / node.jobs_per_s;
  double gpu_watts = 0;
  for (const auto& [number, device] : devices) {
    if (!device.gpu_watts) return;
    gpu_watts += *device.gpu_watts;
  }
  node.gpu_j = gpu_watts / node.jobs_per_s;
}

// One slow GPU among eight hardly shows in their sum, so the slowest is recorded separately.
void add_slowest_gpu(const DeviceRuns& devices, SustainedRun& node, std::vector<std::string>& notes) {
  std::vector<std::pair<double, int>> rates;
  for (const auto& [number, device] : devices) rates.emplace_back(device.jobs_per_s, number);
  std::ranges::sort(rates);
  const auto [slowest_rate, number] = rates[0];
  const double share = slowest_rate / rates[rates.size() / 2].first;
  node.slowest_gpu = number;
  node.slowest_gpu_share = share;
  if (share < 1 - notable_fall)
    notes.push_back(fmt::format("GPU {} ran at {:.0f}% of the median GPU's speed", number, 100 * share));
}

// A stream that hangs leaves the others waiting until they time out, so a time-out is the last choice of
// cause. Returns whether any stream failed.
bool take_failure(Case& passed, const std::vector<Case>& streams) {
  const Case& cause = *std::ranges::min_element(streams, {}, [](const Case& one) {
    return std::pair(one.status == Status::Passed, one.status == Status::TimedOut);
  });
  if (cause.status == Status::Passed) return false;
  passed.status = cause.status == Status::Skipped ? Status::Crashed : cause.status;
  passed.reason =
      fmt::format("under sustained load{}, {}",
                  uses_gpu(passed.needs) ? fmt::format(" on GPU {}", cause.key.device) : "", cause.reason);
  if (!cause.checks.empty()) passed.checks = cause.checks;
  return true;
}

void take_notes(Case& passed, const Case& stream) {
  for (const std::string& note : stream.notes) {
    if (const std::string full = note + " under sustained load"; std::ranges::count(passed.notes, full) == 0)
      passed.notes.push_back(full);
  }
}

}  // namespace

void store_tally(const JobTally& tally, SustainMethod method, int jobs_in_flight, Case& stream) {
  stream.sustained = {.jobs_per_s = tally.jobs_per_s(),
                      .method = method,
                      .jobs_in_flight = jobs_in_flight,
                      .job_parts = tally.job_parts(),
                      .speed = tally.speed()};
  const ActivityTimes& activities = tally.activities();
  stream.series.resize(2);
  stream.series[Latencies] = tally.latencies().bins();
  stream.series[Activities] = {.x = std::vector<double>(activities.size()),
                               .y = {activities.begin(), activities.end()}};
}

void add_streams(Case& passed, const std::vector<Case>& streams, const Ceilings& ceilings) {
  if (take_failure(passed, streams)) return;
  SustainedRun node;
  DeviceRuns devices;
  LatencyHistogram latencies;
  ActivityTimes activities{};
  for (const Case& stream : streams) {
    if (!stream.sustained) continue;
    const SustainedRun& run = *stream.sustained;
    node.jobs_per_s += run.jobs_per_s;
    node.method = run.method;
    node.job_parts = run.job_parts;
    node.jobs_in_flight = node.jobs_in_flight.value_or(0) + run.jobs_in_flight.value_or(0);
    node.streams = node.streams.value_or(0) + 1;
    add_to_device(run, stream.energy.value_or(Energy{}), devices[stream.key.device]);
    const Series& bins = stream.series.at(Latencies);
    for (std::size_t k = 0; k < bins.x.size(); ++k) latencies.add(bins.x[k], bins.y[k]);
    std::ranges::transform(activities, stream.series.at(Activities).y, activities.begin(), std::plus());
    take_notes(passed, stream);
  }
  if (devices.empty()) throw std::logic_error("no stream of the sustained run did any jobs");
  node.latency_median_s = latencies.quantile(0.5);
  node.latency_p99_s = latencies.quantile(0.99);
  node.limit = node_limit(activities, node.jobs_per_s / std::ssize(devices), gpu_demand(passed, ceilings));
  add_energy(devices, node);
  if (devices.size() > 1) add_slowest_gpu(devices, node, passed.notes);
  add_curves(devices, node, passed.notes);
  passed.sustained = node;
}

}  // namespace reprise
