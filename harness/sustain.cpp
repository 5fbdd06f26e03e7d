#include "harness/sustain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <utility>

#include "harness/machine/counters.hpp"
#include "harness/machine/energy.hpp"
#include "harness/results/node_metrics.hpp"
#include "harness/worker.hpp"

namespace reprise {
namespace {

constexpr int slices = 20;
constexpr double notable_fall = 0.05;

// Each stream has a folder of its own, beside the others'.
Path ready_flag(const Launch& launch, int stream) {
  return launch.folder.parent_path() / std::to_string(stream) / "ready";
}

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / std::ssize(values);
}

double fall_of(std::span<const double> values) {
  const std::size_t quarter = std::max<std::size_t>(values.size() / 4, 1);
  return 1 - mean(values.last(quarter)) / mean(values.first(quarter));
}

const Series* find_series(const Case& one, const char* name) {
  const auto found = std::ranges::find(one.series, name, &Series::name);
  return found != one.series.end() ? &*found : nullptr;
}

// The streams' curves added up, slice by slice, times `factor`; and the worst of their falls.
void add_curves(Case& passed, const std::vector<Case>& streams, const char* name, double factor,
                const char* fall) {
  Series sum{name, "seconds", {}, std::vector<double>(slices)};
  double worst = -1e9;
  for (const Case& stream : streams) {
    const Series* curve = find_series(stream, name);
    if (curve == nullptr) return;
    sum.x = curve->x;
    for (int k = 0; k < slices; ++k) sum.y[k] += factor * curve->y[k];
    worst = std::max(worst, fall_of(curve->y));
  }
  passed.series.push_back(sum);
  passed.metrics[fall] = worst;
  if (worst > notable_fall)
    passed.notes.push_back(fmt::format("under sustained load the {} fell by {:.0f}%",
                                       fall == node::speed_fall ? "speed" : "clock", 100 * worst));
}

// One slow GPU of eight hardly shows in their sum.
void add_slowest_gpu(Case& passed, std::vector<Case> streams) {
  const auto rate_of = [](const Case& stream) { return stream.metrics.at(node::jobs_per_s); };
  std::ranges::sort(streams, {}, rate_of);
  const double share = rate_of(streams[0]) / rate_of(streams[streams.size() / 2]);
  passed.metrics.insert({{node::slowest_gpu, streams[0].key.device}, {node::slowest_gpu_share, share}});
  if (share < 1 - notable_fall)
    passed.notes.push_back(
        fmt::format("GPU {} ran at {:.0f}% of the median GPU's speed", streams[0].key.device, 100 * share));
}

}  // namespace

void release_other_streams(const Launch& launch) {
  std::ofstream(ready_flag(launch, launch.index)).put('\n');
}

void run_stream(const Launch& launch, const std::function<void()>& job, Case& record) {
  Conditions conditions(uses_gpu(record.needs) ? std::optional(launch.key.device) : std::nullopt);
  release_other_streams(launch);
  for (int other = 0; other < launch.of; ++other) {
    while (!std::filesystem::exists(ready_flag(launch, other)))
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const double slice_s = launch.sustain_s / slices;
  Series speed{node::jobs_per_s, "seconds"};
  Series clock{node::clock_mhz, "seconds"};
  EnergyMeter meter(conditions.gpu());
  double jobs = 0;
  // A job that spans a slice's end is shared between the slices.
  double jobs_before_slice = 0;
  for (double start = 0; std::ssize(speed.x) < slices; ++jobs) {
    job();
    const double end = meter.seconds();
    for (double edge = 0;
         std::ssize(speed.x) < slices && (edge = slice_s * (1.0 + std::ssize(speed.x))) <= end;) {
      const double jobs_by_edge = jobs + (edge - start) / (end - start);
      speed.x.push_back(edge);
      speed.y.push_back((jobs_by_edge - std::exchange(jobs_before_slice, jobs_by_edge)) / slice_s);
      if (const auto mhz = conditions.clock_mhz()) clock.y.push_back(*mhz);
      conditions.observe();
    }
    start = end;
  }
  record.energy = meter.finish(jobs);
  record.metrics = {{node::jobs_per_s, jobs_before_slice / launch.sustain_s}};
  clock.x = speed.x;
  record.series = {speed};
  if (clock.y.size() == clock.x.size()) record.series.push_back(clock);
  record.notes = conditions.throttling();
}

void add_streams(Case& passed, const std::vector<Case>& streams) {
  const auto count = static_cast<double>(streams.size());
  for (const Case& stream : streams) {
    if (stream.status == Status::Passed) continue;
    // A stream that fails may leave the others waiting, so its reason is the one to give.
    const Case& cause = std::ranges::min(streams, {}, [](const Case& one) {
      return std::pair(one.status == Status::Passed, one.status == Status::TimedOut);
    });
    passed.status = cause.status == Status::Skipped ? Status::Crashed : cause.status;
    passed.reason =
        fmt::format("under sustained load{}, {}",
                    uses_gpu(passed.needs) ? fmt::format(" on GPU {}", cause.key.device) : "", cause.reason);
    if (!cause.checks.empty()) passed.checks = cause.checks;
    return;
  }
  double rate = 0;
  double gpu_watts = 0;
  bool has_every_gpu = true;
  for (const Case& stream : streams) {
    const double own = stream.metrics.at(node::jobs_per_s);
    rate += own;
    has_every_gpu = has_every_gpu && stream.energy.value_or(Energy{}).gpu_j;
    gpu_watts += own * stream.energy.value_or(Energy{}).gpu_j.value_or(0);
    for (const std::string& note : stream.notes) {
      if (const std::string full = note + " under sustained load";
          std::ranges::count(passed.notes, full) == 0)
        passed.notes.push_back(full);
    }
  }
  passed.metrics.insert(
      {{node::jobs_per_s, rate}, {node::streams, count}, {node::seconds, streams[0].series.at(0).x.back()}});
  if (has_every_gpu) passed.metrics[node::gpu_j] = gpu_watts / rate;
  // Every stream reads the same packages.
  if (const auto joules = streams[0].energy.value_or(Energy{}).cpu_j)
    passed.metrics[node::cpu_j] = *joules * streams[0].metrics.at(node::jobs_per_s) / rate;
  if (uses_gpu(passed.needs) && streams.size() > 1) add_slowest_gpu(passed, streams);
  add_curves(passed, streams, node::jobs_per_s, 1, node::speed_fall);
  add_curves(passed, streams, node::clock_mhz, 1 / count, node::clock_fall);
}

void sustain(Case& passed, const Path& folder, double seconds, const Json& machine, double timeout_s) {
  const bool on_gpus = uses_gpu(passed.needs);
  const int count =
      on_gpus ? static_cast<int>(machine.at("gpus").size())
              : std::max(machine.at("ceilings").at("host_threads").get<int>() / passed.key.threads, 1);
  const ScratchFolder folders(folder);
  std::vector<Launch> launches;
  for (int index = 0; index < count; ++index) {
    Launch& launch = launches.emplace_back(Launch{.key = passed.key,
                                                  .folder = folders.path() / std::to_string(index),
                                                  .index = index,
                                                  .of = count,
                                                  .sustain_s = seconds});
    if (on_gpus) {
      launch.key.device = index;
      launch.key.threads = std::max(passed.key.threads / count, 1);
    }
    make_folder(launch.folder);
    std::filesystem::create_symlink(std::filesystem::absolute(reference_file(folder)),
                                    reference_file(launch.folder));
  }
  add_streams(passed, measure_in_children(launches, timeout_s + seconds));
}

}  // namespace reprise
