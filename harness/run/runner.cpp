#include "harness/run/runner.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <span>

#include "harness/digest.hpp"
#include "harness/machine/machine.hpp"
#include "harness/machine/placement.hpp"
#include "harness/results/floor.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/problem.hpp"
#include "harness/run/signals.hpp"
#include "harness/run/sustain.hpp"
#include "harness/run/worker.hpp"
#include "harness/soundness/time_checks.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

BuildRecord describe_build() {
  const Revision source = revision();
  const Toolchain tools = toolchain();
  return {.version = source.version,
          .commit = source.commit,
          .dirty = source.dirty,
          .type = tools.build_type,
          .compilers = tools.compilers,
          .flags = tools.flags,
          .executable = Digest().add_file("/proc/self/exe").hex()};
}

// Reads what `out` holds now. It throws if that is not a result, so that such a file is never replaced.
std::optional<Result> earlier_result(const Path& out) {
  if (!std::filesystem::exists(out) || std::filesystem::is_empty(out)) return std::nullopt;
  try {
    return read_result(out);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; it is left as it is, so choose another --out", error.what()));
  }
}

void require_resumable(const Result& earlier, const Result& now, const RunOptions& options) {
  const auto refuse = [&](const char* what) {
    throw InputError(fmt::format("{}: cannot resume, as it was made {}; choose another --out",
                                 options.out.string(), what));
  };
  if (earlier.build != now.build) refuse("by another build");
  if (describe_hardware(earlier.machine) != describe_hardware(now.machine)) refuse("on other hardware");
  for (const Case& one : earlier.cases) {
    const double held_s = one.sustained ? one.sustained->seconds.value_or(0) : 0;
    if (options.sustain_s > 0 && one.status == Status::Passed && std::abs(held_s - options.sustain_s) > 1e-6)
      refuse("with another --sustain");
  }
}

Result start_result(const std::vector<CaseKey>& cases, const RunOptions& options) {
  Result result{.build = describe_build(),
                .machine = describe_machine_in_child(options.device),
                .command = options.command,
                .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
  if (!options.label.empty()) result.machine.name = options.label;
  auto& file_systems = result.file_systems.emplace();
  file_systems["scratch"] = file_system_of(std::filesystem::temp_directory_path());
  for (const CaseKey& key : cases) {
    for (const auto& [name, input] : key.inputs) {
      if (!file_systems.contains(name)) file_systems[name] = file_system_of(input.file);
    }
  }
  return result;
}

bool can_run(const CaseKey& key, const MachineRecord& machine) {
  return !machine.gpu_unavailable || !uses_gpu(unrun_case(key).needs);
}

// Decides the order of a run's processes, and keeps its file up to date. Every case gets its first process
// before any case that it may be compared with gets a second, so a machine that drifts moves them all alike.
class Schedule {
 public:
  Schedule(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress,
           Result& result)
      : cases_(cases),
        options_(options),
        progress_(progress),
        result_(result),
        problems_(options),
        left_(cases) {
    std::erase_if(left_,
                  [&](const CaseKey& key) { return find(key) != nullptr || !can_run(key, result.machine); });
  }

  void run() {
    std::size_t group_start = 0;
    for (std::size_t done = 0; done < cases_.size(); ++done) {
      if (find(cases_[done]) == nullptr) run_first_process(done);
      const bool is_last = done + 1 == cases_.size();
      if (!is_last &&
          (options_.interleaves_problems || baseline_of(cases_[done]) == baseline_of(cases_[done + 1])))
        continue;
      run_rounds(std::span(cases_).subspan(group_start, done + 1 - group_start));
      problems_.close(cases_[done]);
      group_start = done + 1;
    }
    result_.finished = true;
    save();
  }

 private:
  [[nodiscard]] Case* find(const CaseKey& key) const {
    const auto found = std::ranges::find(result_.cases, key, &Case::key);
    return found != result_.cases.end() ? &*found : nullptr;
  }

  void save() const {
    assign_speedups(result_.cases);
    write_result(options_.out, result_);
  }

  void run_first_process(std::size_t done) {
    const CaseKey& key = cases_[done];
    progress_.starting(done, key);
    Case outcome = unrun_case(key);
    if (can_run(key, result_.machine)) {
      outcome = measure_first(key);
    } else {
      outcome.reason = result_.machine.gpu_unavailable.value_or("");
    }
    result_.cases.push_back(std::move(outcome));
    save();
    progress_.finished(done + 1, result_.cases.back());
  }

  Case measure_first(const CaseKey& key) {
    const bool has_previews = std::ranges::any_of(result_.cases, [&](const Case& one) {
      return one.key.workload == key.workload && !one.previews.empty();
    });
    Problem& problem = problems_.ready_for(left_, /*is_first_process=*/true);
    std::erase(left_, key);
    Case outcome = problem.run(key, options_.previews && !has_previews);
    if (outcome.status != Status::Passed) return outcome;
    if (uses_threads(outcome.needs) && !options_.threads_note.empty())
      outcome.notes.push_back(options_.threads_note);
    outcome.floor = floor_of(outcome, ceilings_for(key, result_.machine));
    outcome.reason = check_floor(outcome, result_.machine.ceilings,
                                 [&] { return describe_machine_in_child(options_.device).ceilings; });
    if (!outcome.reason.empty()) {
      outcome.status = Status::Unsound;
    } else if (options_.sustain_s > 0) {
      sustain(outcome, problem.folder(), options_.sustain_s, result_.machine, options_.timeout_s);
    }
    return outcome;
  }

  [[nodiscard]] std::vector<CaseKey> wanting_a_process(std::span<const CaseKey> group) const {
    const auto open = options_.worth_pooling ? options_.worth_pooling(result_) : std::vector<CaseKey>();
    std::vector<CaseKey> wanting;
    for (const CaseKey& key : group) {
      const Case& one = *find(key);
      if (one.status != Status::Passed) continue;
      const int replicates = options_.replicates(key);
      int wanted = replicates > 0 ? std::min(replicates, options_.processes) : options_.processes;
      if (options_.worth_pooling && replicates == 0) {
        // Two processes give an interval that is too wide to use, so a case that has had a second gets the
        // rest.
        if (one.process_count() == 1) wanted = 1;
        if (std::ranges::count(open, key) > 0) wanted = options_.most_processes;
      }
      if (one.process_count() < wanted) wanting.push_back(key);
    }
    return wanting;
  }

  // Every other round goes backwards, so that no case is always the later one.
  void run_rounds(std::span<const CaseKey> group) {
    for (bool backwards = true;; backwards = !backwards) {
      std::vector<CaseKey> round = wanting_a_process(group);
      if (round.empty()) return;
      if (backwards) std::ranges::reverse(round);
      for (const std::size_t all = round.size(); !round.empty(); round.erase(round.begin())) {
        Case& one = *find(round.front());
        problems_.ready_for(round, /*is_first_process=*/false).add_process(one);
        one.floor = floor_of(one, ceilings_for(one.key, result_.machine));
        save();
        progress_.pooled(all - round.size() + 1, all, one);
      }
    }
  }

  const std::vector<CaseKey>& cases_;
  const RunOptions& options_;
  const Progress& progress_;
  Result& result_;
  Problems problems_;
  std::vector<CaseKey> left_;  // The cases that can run, and have had no process yet.
};

}  // namespace

Result run_cases(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress) {
  // A signal stays blocked until the next wait for a child, which throws, so that the scratch folders are
  // removed.
  const BlockedSignals signals;
  require_writable(options.out);
  const std::optional<Result> earlier = earlier_result(options.out);
  Result result = start_result(cases, options);
  if (std::ranges::none_of(cases, [&](const CaseKey& key) { return can_run(key, result.machine); }))
    throw InputError("nothing that was asked for can run here: " +
                     result.machine.gpu_unavailable.value_or(""));
  if (earlier && options.resume) {
    require_resumable(*earlier, result, options);
    auto file_systems = result.file_systems;
    result = *earlier;
    if (result.file_systems && file_systems) result.file_systems->merge(*file_systems);
    progress.resumed(result);
  }
  result.finished = false;
  // An earlier result is replaced only once there is something to put in its place.
  if (!earlier) write_result(options.out, result);
  Schedule(cases, options, progress, result).run();
  return result;
}

}  // namespace reprise
