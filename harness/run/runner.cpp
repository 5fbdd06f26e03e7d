#include "harness/run/runner.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <span>

#include "harness/digest.hpp"
#include "harness/machine/machine.hpp"
#include "harness/machine/placement.hpp"
#include "harness/results/floor.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/child_process.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/problem.hpp"
#include "harness/run/program/manifest.hpp"
#include "harness/run/result_store.hpp"
#include "harness/run/signals.hpp"
#include "harness/run/sustain/sustain.hpp"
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

// A digest takes a pass over the whole file, so the workload first gets the chance to refuse that by its
// header.
void add_input_digests(std::vector<CaseKey>& cases, const RunOptions& options) {
  std::map<std::string, std::string> digests;
  for (CaseKey& key : cases) {
    const auto is_new = [&](const auto& input) { return !digests.contains(input.second.file); };
    if (std::ranges::any_of(key.inputs, is_new)) {
      const ScratchFolder folder;
      measure_in_child({.key = baseline_of(key), .folder = folder.path(), .mode = InputTrial{}},
                       RunOptions{}.timeout_s);
    }
    for (auto& [name, input] : key.inputs) {
      std::string& digest = digests[input.file];
      if (digest.empty()) digest = options.digest_of_input(split_file_part(input.file).file);
      input.digest = digest;
    }
  }
}

bool is_program(const CaseKey& key) { return program_of(key) != nullptr; }

// A program may use a GPU that CUDA does not see.
bool can_run(const CaseKey& key, const MachineRecord& machine) {
  return !machine.gpu_unavailable || is_program(key) || !uses_gpu(unrun_case(key).needs);
}

Result start_result(const std::vector<CaseKey>& cases, const RunOptions& options) {
  Result result{.build = describe_build(),
                .machine = describe_machine_in_child(options.device),
                .command = options.command,
                .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                .finished = false,
                .sampling = Sampling{.samples = options.samples,
                                     .launches = options.worth_pooling ? 0 : options.processes,
                                     .sustain_s = options.sustain_s}};
  if (std::ranges::none_of(cases, [&](const CaseKey& key) { return can_run(key, result.machine); }))
    throw InputError("nothing that was asked for can run here: " +
                     result.machine.gpu_unavailable.value_or(""));
  remove_folders(result);
  if (!options.label.empty()) result.machine.name = options.label;
  auto& file_systems = result.file_systems.emplace();
  file_systems["scratch"] = file_system_of(temporary_folder());
  for (const CaseKey& key : cases) {
    for (const auto& [name, input] : key.inputs) {
      if (!file_systems.contains(name)) file_systems[name] = file_system_of(input.file);
    }
  }
  return result;
}

// A resumed run measures as its file's cases were measured.
void follow(const Sampling& sampling, RunOptions& options) {
  options.samples = sampling.samples;
  options.sustain_s = sampling.sustain_s;
  if (sampling.launches == 0) return;
  options.processes = sampling.launches;
  options.worth_pooling = nullptr;
}

// Decides the order of a run's processes, and keeps its file up to date. Every case gets its first process
// before any case that it may be compared with gets a second, so a machine that drifts moves them all alike.
class Schedule {
 public:
  Schedule(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress,
           ResultStore& store, Result& result)
      : cases_(cases),
        options_(options),
        progress_(progress),
        store_(store),
        result_(result),
        problems_(options) {
    for (std::size_t place = 0; place < result.cases.size(); ++place) {
      places_.emplace(result.cases[place].key, place);
      if (!result.cases[place].previews.empty()) has_previews_.insert(result.cases[place].key.workload);
    }
    std::ranges::copy_if(cases, std::back_inserter(to_measure_),
                         [&](const CaseKey& key) { return is_due(key) && can_run(key, result.machine); });
  }

  void run() {
    std::size_t group_start = 0;
    for (std::size_t done = 0; done < cases_.size(); ++done) {
      if (is_due(cases_[done])) run_first_process(done);
      const bool is_last = done + 1 == cases_.size();
      if (!is_last && is_program(cases_[done]) == is_program(cases_[done + 1]) &&
          (options_.interleaves_problems || baseline_of(cases_[done]) == baseline_of(cases_[done + 1])))
        continue;
      run_rounds(std::span(cases_).subspan(group_start, done + 1 - group_start));
      problems_.close(cases_[done]);
      group_start = done + 1;
    }
  }

 private:
  [[nodiscard]] Case* find(const CaseKey& key) const {
    const auto found = places_.find(key);
    return found != places_.end() ? &result_.cases[found->second] : nullptr;
  }

  // A wrong answer or a crash is a finding about the machine, which a second try must not hide unless asked
  // to.
  [[nodiscard]] bool is_due(const CaseKey& key) const {
    const Case* const kept = find(key);
    if (kept == nullptr) return true;
    if (kept->status == Status::Passed || !can_run(key, result_.machine)) return false;
    return options_.redo_failed || kept->status == Status::TimedOut || kept->status == Status::Skipped;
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
    const auto [place, is_new] = places_.emplace(key, result_.cases.size());
    Case& kept = is_new ? result_.cases.emplace_back() : result_.cases[place->second];
    std::ranges::copy_if(kept.notes, std::back_inserter(outcome.notes),
                         [](const std::string& note) { return note.starts_with("an earlier try"); });
    if (kept.failed())
      outcome.notes.push_back(fmt::format("an earlier try was {}: {}", to_string(kept.status), kept.reason));
    kept = std::move(outcome);
    remove_folders(kept);
    store_.update(result_);
    progress_.finished(done + 1, kept);
  }

  Case measure_first(const CaseKey& key) {
    const auto left = std::span(to_measure_).subspan(measured_++);
    Problem* const problem =
        is_program(key) ? nullptr : &problems_.ready_for(left, /*is_first_process=*/true);
    Case outcome = problem != nullptr
                       ? problem->run(key, options_.previews && !has_previews_.contains(key.workload))
                       : run_program(key, 0);
    if (!outcome.previews.empty()) has_previews_.insert(key.workload);
    if (outcome.status != Status::Passed) return outcome;
    if (uses_threads(outcome.needs) && !options_.threads_note.empty())
      outcome.notes.push_back(options_.threads_note);
    outcome.floor = floor_of(outcome, ceilings_for(key, result_.machine));
    if (outcome.program && !outcome.floor && !outcome.stages.empty() && outcome.scrutiny() == Scrutiny::Full)
      outcome.notes.emplace_back(
          "no floor is known for its GPU, so nothing confirms the stages that it reports; compare its total");
    outcome.reason = check_floor(outcome, result_.machine.ceilings,
                                 [&] { return describe_machine_in_child(options_.device).ceilings; });
    if (!outcome.reason.empty()) {
      outcome.status = Status::Unsound;
    } else if (options_.sustain_s > 0 && problem == nullptr) {
      outcome.notes.emplace_back(
          "--sustain does not apply to programs, so it has no rate for the whole node");
    } else if (options_.sustain_s > 0) {
      sustain(outcome, problem->folder(), options_.sustain_s, result_.machine, options_.timeout_s);
    }
    return outcome;
  }

  // The folders of the problems hold answers, so they are removed before any program starts.
  Case run_program(const CaseKey& key, int index) {
    problems_.close_all();
    return measure_program_in_child(key, index, options_);
  }

  // Adds the samples of one more process to the first of these cases. If that process fails, so does the
  // case.
  void add_process(std::span<const CaseKey> left, Case& passed) {
    const CaseKey& key = left.front();
    Case further =
        is_program(key)
            ? run_program(key, passed.process_count())
            : problems_.ready_for(left, /*is_first_process=*/false).run_again(key, passed.process_count());
    if (further.status == Status::Passed) {
      pool_samples(passed, further);
    } else {
      passed = std::move(further);
    }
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
      for (std::size_t done = 0; done < round.size(); ++done) {
        Case& one = *find(round[done]);
        add_process(std::span(round).subspan(done), one);
        one.floor = floor_of(one, ceilings_for(one.key, result_.machine));
        remove_folders(one);
        store_.update(result_);
        progress_.pooled(done + 1, round.size(), one);
      }
    }
  }

  const std::vector<CaseKey>& cases_;
  const RunOptions& options_;
  const Progress& progress_;
  ResultStore& store_;
  Result& result_;
  Problems problems_;
  std::map<CaseKey, std::size_t> places_;  // In the result's cases.
  std::set<std::string> has_previews_;     // By workload.
  std::vector<CaseKey> to_measure_;        // The cases that need a first process, in order.
  std::size_t measured_ = 0;
};

}  // namespace

Result run_cases(std::vector<CaseKey> cases, RunOptions options, const Progress& progress) {
  ResultStore store(options, progress);
  Result result;
  try {
    add_input_digests(cases, options);
    // A signal stays blocked until the next wait for a child, which throws, so that the result is written
    // first.
    const BlockedSignals signals;
    result = store.begin(start_result(cases, options), cases);
    follow(result.sampling.value_or(Sampling{}), options);
    Schedule(cases, options, progress, store, result).run();
    store.finish(result, cases);
    return result;
  } catch (const Interrupted&) {
    store.flush(result);
    throw;
  } catch (...) {
    store.give_up(result);
    throw;
  }
}

}  // namespace reprise
