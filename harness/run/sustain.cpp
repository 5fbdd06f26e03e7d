#include "harness/run/sustain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <utility>

#include "harness/machine/counters.hpp"
#include "harness/machine/energy.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/suspension.hpp"
#include "harness/run/worker.hpp"
#include "support/scratch.hpp"

namespace reprise {
namespace {

constexpr int slices = 20;
constexpr double notable_fall = 0.05;

// The streams' folders lie side by side, and are named by their indices.
Path stream_folder(const Path& parent, int index) { return parent / std::to_string(index); }

Path ready_flag(const Path& folder) { return folder / "ready"; }

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / std::ssize(values);
}

// The fraction by which the last quarter of `values` is below the first.
double fall_of(std::span<const double> values) {
  const std::size_t quarter = std::max<std::size_t>(values.size() / 4, 1);
  return 1 - mean(values.last(quarter)) / mean(values.first(quarter));
}

// What one stream's process measured. It is empty for a stream that failed.
const SustainedRun& run_of(const Case& stream) {
  static const SustainedRun none;
  return stream.sustained ? *stream.sustained : none;
}

struct CombinedCurve {
  std::optional<TimeSeries> sum;
  std::optional<double> worst_fall;
};

// Adds up one curve of every stream, slice by slice and times `factor`. Empty if a stream lacks that curve.
CombinedCurve combine_curves(const std::vector<Case>& streams,
                             std::optional<TimeSeries> SustainedRun::* which, double factor) {
  TimeSeries sum{.values = std::vector<double>(slices)};
  double worst_fall = -1e9;
  for (const Case& stream : streams) {
    const auto& curve = run_of(stream).*which;
    if (!curve) return {};
    sum.seconds = curve->seconds;
    for (int k = 0; k < slices; ++k) sum.values[k] += factor * curve->values[k];
    worst_fall = std::max(worst_fall, fall_of(curve->values));
  }
  return {.sum = sum, .worst_fall = worst_fall};
}

void note_fall(const char* quantity, std::optional<double> fall, std::vector<std::string>& notes) {
  if (fall && *fall > notable_fall)
    notes.push_back(fmt::format("under sustained load the {} fell by {:.0f}%", quantity, 100 * *fall));
}

// One slow GPU among eight hardly shows in their sum, so the slowest is recorded separately.
void add_slowest_gpu(const std::vector<Case>& streams, SustainedRun& node, std::vector<std::string>& notes) {
  std::vector<std::pair<double, int>> rates;
  rates.reserve(streams.size());
  for (const Case& stream : streams) rates.emplace_back(run_of(stream).jobs_per_s, stream.key.device);
  std::ranges::sort(rates);
  const auto [slowest_rate, device] = rates[0];
  const double share = slowest_rate / rates[rates.size() / 2].first;
  node.slowest_gpu = device;
  node.slowest_gpu_share = share;
  if (share < 1 - notable_fall)
    notes.push_back(fmt::format("GPU {} ran at {:.0f}% of the median GPU's speed", device, 100 * share));
}

}  // namespace

void release_other_streams(const Path& folder) { std::ofstream(ready_flag(folder)).put('\n'); }

void run_stream(const SustainedStream& stream, const Path& folder, const std::function<void()>& job,
                Case& record) {
  Conditions conditions(uses_gpu(record.needs) ? std::optional(record.key.device) : std::nullopt);
  release_other_streams(folder);
  for (int other = 0; other < stream.streams; ++other) {
    while (!std::filesystem::exists(ready_flag(stream_folder(folder.parent_path(), other))))
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const double slice_s = stream.seconds / slices;
  TimeSeries speed;
  std::vector<double> clocks_mhz;
  EnergyMeter meter(conditions.gpu());
  double jobs = 0;
  // A job that spans a slice's end is shared between the slices.
  double jobs_before_slice = 0;
  for (double start = 0; std::ssize(speed.seconds) < slices; ++jobs) {
    job();
    const double end = meter.seconds();
    for (double edge = 0;
         std::ssize(speed.seconds) < slices && (edge = slice_s * (1.0 + std::ssize(speed.seconds))) <= end;) {
      const double jobs_by_edge = jobs + (edge - start) / (end - start);
      speed.seconds.push_back(edge);
      speed.values.push_back((jobs_by_edge - std::exchange(jobs_before_slice, jobs_by_edge)) / slice_s);
      if (const auto mhz = conditions.clock_mhz()) clocks_mhz.push_back(*mhz);
      conditions.observe();
    }
    start = end;
  }
  record.energy = meter.finish(jobs);
  SustainedRun run{.jobs_per_s = jobs_before_slice / stream.seconds, .speed = speed};
  if (clocks_mhz.size() == speed.seconds.size())
    run.clock_mhz = {.seconds = speed.seconds, .values = clocks_mhz};
  record.sustained = run;
  record.notes = conditions.throttling();
}

void add_streams(Case& passed, const std::vector<Case>& streams) {
  for (const Case& stream : streams) {
    if (stream.status == Status::Passed) continue;
    // A stream that fails may leave the others waiting until they time out, so a time-out is the last choice
    // of cause.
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
    const double own = run_of(stream).jobs_per_s;
    rate += own;
    has_every_gpu = has_every_gpu && stream.energy.value_or(Energy{}).gpu_j;
    gpu_watts += own * stream.energy.value_or(Energy{}).gpu_j.value_or(0);
    for (const std::string& note : stream.notes) {
      if (const std::string full = note + " under sustained load";
          std::ranges::count(passed.notes, full) == 0)
        passed.notes.push_back(full);
    }
  }
  const CombinedCurve speed = combine_curves(streams, &SustainedRun::speed, 1);
  const CombinedCurve clock = combine_curves(streams, &SustainedRun::clock_mhz, 1.0 / std::ssize(streams));
  SustainedRun node{.jobs_per_s = rate,
                    .streams = static_cast<int>(streams.size()),
                    .speed_fall = speed.worst_fall,
                    .clock_fall = clock.worst_fall,
                    .speed = speed.sum,
                    .clock_mhz = clock.sum};
  if (speed.sum) node.seconds = speed.sum->seconds.back();
  if (has_every_gpu) node.gpu_j = gpu_watts / rate;
  // Every stream reads the same CPU packages, so the first stream's reading covers the whole node.
  if (const auto joules = streams[0].energy.value_or(Energy{}).cpu_j)
    node.cpu_j = *joules * run_of(streams[0]).jobs_per_s / rate;
  if (uses_gpu(passed.needs) && streams.size() > 1) add_slowest_gpu(streams, node, passed.notes);
  note_fall("speed", node.speed_fall, passed.notes);
  note_fall("clock", node.clock_fall, passed.notes);
  passed.sustained = node;
}

namespace {

std::vector<Case> run_streams(const Case& passed, const Path& folder, double seconds,
                              const MachineRecord& machine, double timeout_s) {
  const bool on_gpus = uses_gpu(passed.needs);
  const int count = on_gpus ? static_cast<int>(machine.gpus.size())
                            : std::max(machine.ceilings.host.threads / passed.key.threads, 1);
  if (count == 0)
    throw std::runtime_error("--sustain needs the list of GPUs, but the probe of this machine found none");
  const ScratchFolder folders(folder);
  std::vector<ProcessTask> tasks;
  for (int index = 0; index < count; ++index) {
    ProcessTask task{
        .key = passed.key,
        .folder = stream_folder(folders.path(), index),
        .mode = SustainedStream{
            .index = index, .streams = count, .seconds = seconds, .sampled_s = passed.total.median}};
    if (on_gpus) {
      task.key.device = index;
      task.key.threads = std::max(passed.key.threads / count, 1);
    }
    make_folder(task.folder);
    for (const auto file_in : {reference_file, altered_reference_file})
      std::filesystem::create_symlink(std::filesystem::absolute(file_in(folder)), file_in(task.folder));
    tasks.push_back(std::move(task));
  }
  return measure_in_children(tasks, timeout_s + seconds, tasks.size());
}

}  // namespace

void sustain(Case& passed, const Path& folder, double seconds, const MachineRecord& machine,
             double timeout_s) {
  std::vector<Case> streams;
  without_suspension([&] {
    streams = run_streams(passed, folder, seconds, machine, timeout_s);
    return std::ranges::max(
        streams, {}, [](const Case& one) { return std::pair(one.status == Status::Wrong, one.failed()); });
  });
  add_streams(passed, streams);
}

}  // namespace reprise
