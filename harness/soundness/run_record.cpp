#include "harness/soundness/run_record.hpp"

#include <algorithm>
#include <ctime>

namespace reprise {
namespace {

double cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

double RunRecord::seconds_in(const std::vector<std::string>& names) const {
  double seconds = 0;
  for (const StageTime& stage : stages)
    seconds += std::ranges::count(names, stage.name) > 0 ? stage.seconds : 0;
  return seconds;
}

bool RunRecord::has_stage(const std::string& name) const {
  return std::ranges::count(stages, name, &StageTime::name) > 0;
}

RunTime RunRecord::time_for(const Work& work) const {
  const bool has_all =
      std::ranges::all_of(work.stages, [&](const std::string& name) { return has_stage(name); });
  return {.total_s = total_s, .work_s = has_all && !work.stages.empty() ? seconds_in(work.stages) : total_s};
}

RunRecord record_run(Stages& stages, const std::function<void()>& run, const std::function<void()>& stopped) {
  const double own_start_s = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
  const double start_s = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
  const Stopwatch watch;
  run();
  RunRecord record{.total_s = watch.seconds()};
  stopped();
  record.cpu_s = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - start_s;
  record.others_cpu_s = std::max(record.cpu_s - (cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - own_start_s), 0.0);
  record.spans = stages.span_count();
  record.stages = stages.collect();
  return record;
}

void summarise_runs(const std::vector<RunRecord>& samples, Case& record) {
  std::vector<double> totals;
  for (const RunRecord& one : samples) {
    for (const StageTime& time : one.stages) {
      auto stage = std::ranges::find(record.stages, time.name, &StageTiming::name);
      if (stage == record.stages.end()) {
        stage = record.stages.insert(
            stage, {.name = time.name, .timing = {.samples = std::vector<double>(samples.size())}});
      }
      stage->timing.samples[totals.size()] = time.seconds;
    }
    totals.push_back(one.total_s);
  }
  record.processes.assign(totals.size(), 0);
  record.total = summarise(totals);
  for (StageTiming& stage : record.stages) stage.timing = summarise(stage.timing.samples);
}

}  // namespace reprise
