#include "harness/results/consistency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "harness/results/floor.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// A GPU's events and the host's clock differ a little.
bool outlasts(double part_s, double whole_s) { return part_s > 1.02 * whole_s + 20e-6; }

std::string summary_against_samples(const std::string& name, const Timing& timing) {
  if (timing.samples.empty()) return "";
  const auto [least, most] = std::ranges::minmax(timing.samples);
  if (least < 0) return name + " has a sample below 0";
  if (timing.median >= least * (1 - 1e-6) && timing.median <= most * (1 + 1e-6)) return "";
  return fmt::format("the median of {} is {}, but its samples run from {} to {}", name,
                     format_seconds(timing.median), format_seconds(least), format_seconds(most));
}

// A stage on a GPU is summed over its streams, and so may outlast the run. Transfers and files have only one
// path.
std::string stages_against_total(const Case& one) {
  const double total_s = one.median_s();
  const auto complaint = [&](const std::string& part, double seconds) {
    return fmt::format("its total of {} is shorter than {}, at {}", format_seconds(total_s), part,
                       format_seconds(seconds));
  };
  for (const StageTiming& stage : one.stages) {
    if (stage.timing.samples.size() != one.total.samples.size()) continue;
    const bool has_one_path =
        !uses_gpu(one.needs) ||
        std::ranges::count(std::array{"upload", "download", "read", "write"}, stage.name) > 0;
    const double seconds = summarise(stage.timing.samples, one.processes).median;
    if (has_one_path && outlasts(seconds, total_s))
      return complaint("its own stage '" + stage.name + "'", seconds);
  }
  if (!uses_gpu(one.needs) && one.work.stages.size() > 1 && outlasts(one.work_s(), total_s))
    return complaint("the stages that do its work", one.work_s());
  return "";
}

// By Little's law, the mean latency is the jobs in flight divided by the rate. A stall lowers the mean rate,
// so this takes the highest. A worker's steps between its jobs count only if those are short.
std::string latency_against_rate(const SustainedRun& run, double highest_per_s) {
  constexpr double far = 4;
  constexpr double short_s = 0.01;
  if (!run.latency_p99_s || !run.jobs_in_flight || highest_per_s <= 0) return "";
  const double whole_jobs = run.job_parts > 0 ? 1.0 * *run.jobs_in_flight / run.job_parts.value_or(1) : 1;
  const double mean_s = whole_jobs / highest_per_s;
  if (mean_s < short_s || far * *run.latency_p99_s >= mean_s) return "";
  return fmt::format("its latency is {}, but with {} in flight its rate needs at least {}",
                     format_seconds(*run.latency_p99_s), *run.jobs_in_flight, format_seconds(mean_s));
}

std::string sustained_against_itself(const SustainedRun& run) {
  if (run.latency_p99_s && run.latency_median_s && *run.latency_p99_s < *run.latency_median_s)
    return "the 99th percentile of its latency is below the median";
  if (!run.speed || run.speed->values.empty() || run.method == SustainMethod::OneAtATime) return "";
  if (const double end_s = run.speed->seconds.back(); run.seconds > 1.02 * end_s)
    return fmt::format("its sustained run is said to be longer than its own curve, which ends at {}",
                       format_seconds(end_s));
  const std::vector<double>& values = run.speed->values;
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  if (std::abs(run.jobs_per_s - mean) <= 0.02 * mean)
    return latency_against_rate(run, std::ranges::max(values));
  return fmt::format("its sustained rate is {} jobs a second, but its own curve gives {}",
                     format_figure(run.jobs_per_s), format_figure(mean));
}

// A run refuses a time under a fifth of its floor, after measuring the ceilings again. Only the first
// ceilings are stored, so this allows twice as much.
std::string times_against_floor(const Case& one, const MachineRecord& machine) {
  constexpr double far = 10;
  if (one.work.stages.empty() || (!uses_gpu(one.needs) && machine.ceilings.host.threads < 1)) return "";
  Case strict{.key = one.key,
              .needs = one.needs,
              .program = one.program,
              .status = one.status,
              .total = one.total,
              .work = one.work,
              .metrics = one.metrics};
  strict.work.bytes -= strict.work.cacheable_bytes;
  const std::optional<Floor> floor = floor_of(strict, ceilings_for(one.key, machine));
  if (!floor || !std::isfinite(floor->seconds) || floor->bound == "launch" || floor->seconds < 10e-6)
    return "";
  const std::string limit =
      fmt::format("the floor of {} that the machine's own ceilings set", format_seconds(floor->seconds));
  if (const double work_s = std::min(one.work_s(), one.median_s()); far * work_s < floor->seconds)
    return fmt::format("its work is timed at {}, far under {}", format_seconds(work_s), limit);
  const double processors =
      uses_gpu(one.needs) ? static_cast<double>(machine.gpus.size()) : machine.ceilings.host.threads;
  if (one.sustained && one.sustained->jobs_per_s * floor->seconds > far * std::max(processors, 1.0))
    return fmt::format("its sustained rate of {} jobs a second is far beyond {}",
                       format_figure(one.sustained->jobs_per_s), limit);
  return "";
}

}  // namespace

std::string contradiction_in(const Case& one, const MachineRecord& machine) {
  if (one.status != Status::Passed) return "";
  if (const auto failed = std::ranges::find_if_not(one.checks, &Check::passed); failed != one.checks.end())
    return fmt::format("it is marked as passed, but fails its check '{}'", failed->name);
  std::vector findings{summary_against_samples("its total", one.total)};
  for (const StageTiming& stage : one.stages)
    findings.push_back(summary_against_samples("its stage '" + stage.name + "'", stage.timing));
  findings.insert(findings.end(),
                  {stages_against_total(one), one.sustained ? sustained_against_itself(*one.sustained) : "",
                   times_against_floor(one, machine)});
  const auto first =
      std::ranges::find_if(findings, [](const std::string& finding) { return !finding.empty(); });
  return first != findings.end() ? *first : "";
}

}  // namespace reprise
