#include "reports/compare/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/compare/stage_times.hpp"

namespace reprise {
namespace {

const Machine::Source& source_of(const Machine& run) { return run.sources[0]; }

bool have_dates(const std::vector<Machine>& results) {
  return std::ranges::all_of(results, [](const Machine& run) { return source_of(run).started.has_value(); });
}

template <class Key>
std::size_t count_distinct(const std::vector<Machine>& results, Key key) {
  std::set<decltype(key(results[0]))> values;
  for (const Machine& result : results) {
    if (result.unreadable.empty()) values.insert(key(result));
  }
  return values.size();
}

std::string first_gpu(const Machine& run) {
  return run.record.gpus.empty() ? "" : run.record.gpus[0].uuid.value_or("");
}

std::string key_in_history(const Case& one) {
  return fmt::format("{} {} {}", work_of(one), one.key.threads, one.key.device);
}

bool repeats_a_case(const std::vector<Machine>& results) {
  std::map<std::string, std::set<const Machine*>> runs;
  for (const Machine& result : results) {
    for (const Case& one : result.cases) {
      std::set<const Machine*>& own = runs[describe_case(one.key)];
      if (own.insert(&result); own.size() >= 3) return true;
    }
  }
  return false;
}

void add_time(CaseHistory& history, std::map<std::string, std::size_t>& places, const std::string& name,
              std::size_t run, const NoisyTime& time) {
  if (time.seconds <= 0) return;
  const auto [place, is_new] = places.emplace(name, history.times.size());
  TimeHistory& own = is_new ? history.times.emplace_back(name) : history.times[place->second];
  own.runs.push_back(run);
  own.times.push_back(time);
}

std::vector<RecordDifference> changes_between(const Sides& two) {
  std::vector<RecordDifference> changes = build_differences(two);
  std::ranges::move(machine_differences(two), std::back_inserter(changes));
  return changes;
}

std::string cause_among(const std::vector<RecordDifference>& changes, const Case& before,
                        const Case& measured, const Sides& two) {
  const bool has_new_commit = std::ranges::count(changes, "commit", &RecordDifference::name) > 0;
  const std::string own_program = fmt::format("program/{}/{}/", measured.key.workload, measured.key.variant);
  std::vector<std::string> causes;
  if (has_new_commit)
    causes.push_back(fmt::format("commit {} (after {})", short_commit(*two[1]), short_commit(*two[0])));
  for (const RecordDifference& change : changes) {
    const bool follows_the_commit =
        change.name == "commit" || change.name == "executable" || change.name == "dirty";
    if ((has_new_commit && follows_the_commit) || is_measured(change) ||
        (change.name.starts_with("gpu") && !uses_gpu(measured.needs)) ||
        (change.name.starts_with("program/") && !change.name.starts_with(own_program)))
      continue;
    causes.push_back(
        fmt::format("the {} going from {} to {}", change.title(), change.text_of(0), change.text_of(1)));
  }
  for (const auto& [noted, other, when] :
       {std::tuple{&measured, &before, "the note"}, {&before, &measured, "the end of the note"}}) {
    for (const std::string& note : notes_only_on(*noted, *other))
      causes.push_back(fmt::format("{} that {}", when, note));
  }
  if (causes.empty())
    return "Nothing that the results record changed with it, so the machine's load may be the cause.";
  return fmt::format("It came with {}.{}", fmt::join(causes, ", and with "),
                     causes.size() > 1 ? " The results cannot tell which is the cause." : "");
}

bool is_small_step(const std::vector<TimeLevel>& levels, std::size_t after, bool rises) {
  if (after < 1 || after >= levels.size()) return false;
  const double ratio = levels[after].seconds / levels[after - 1].seconds;
  return (ratio > 1) == rises && std::abs(std::log(ratio)) < 0.15;
}

// Whether one of the next few levels is nearer to that before the step than to that after it, or the step
// itself goes back in that way.
bool is_undone(const std::vector<TimeLevel>& levels, std::size_t after) {
  constexpr std::size_t reach = 3;
  const auto is_nearer = [&](std::size_t level, std::size_t to, std::size_t than) {
    const auto distance = [&](std::size_t other) {
      return std::abs(std::log(levels[level].seconds / levels[other].seconds));
    };
    return level < levels.size() && distance(to) < distance(than);
  };
  for (std::size_t k = 1; k <= reach; ++k) {
    if (is_nearer(after + k, after - 1, after) || (after > k && is_nearer(after - 1 - k, after, after - 1)))
      return true;
  }
  return false;
}

void find_steps(CaseHistory& history, const Sides& runs) {
  std::map<std::array<std::size_t, 2>, std::vector<HistoryStep::Part>> parts;
  for (TimeHistory& time : history.times) {
    time.levels = find_levels(time.times);
    for (std::size_t k = 1; k < time.levels.size(); ++k) {
      const TimeLevel& before = time.levels[k - 1];
      const TimeLevel& after = time.levels[k];
      const auto is_like_it = [&](std::size_t step) {
        return is_small_step(time.levels, step, after.seconds > before.seconds);
      };
      const bool may_be_drift =
          time.levels.size() > 3 && is_like_it(k) && (is_like_it(k - 1) || is_like_it(k + 1));
      parts[{time.runs[after.first - 1], time.runs[after.first]}].push_back(
          {time.name,
           {before.seconds, after.seconds},
           before.count == 1 || after.count == 1,
           may_be_drift,
           is_undone(time.levels, k)});
    }
  }
  for (auto& [between, moved] : parts) {
    const Sides two{runs[between[0]], runs[between[1]]};
    HistoryStep& step = history.steps.emplace_back(between, std::move(moved), changes_between(two));
    step.cause = cause_among(step.changes, *history.timed.at(between[0]), *history.timed.at(between[1]), two);
    if (std::ranges::all_of(step.parts, &HistoryStep::Part::goes_back_and_forth))
      step.cause +=
          " But this time goes back and forth, as it does with a change that is reverted or with other load "
          "on the machine.";
    if (std::ranges::all_of(step.parts, &HistoryStep::Part::may_be_drift))
      step.cause +=
          " But it is one of several small steps in one direction, which a slow drift would also give.";
  }
}

std::string how_work_differs(const Case& before, const Case& after) {
  std::vector<std::string> changes;
  auto values = after.key.parameters.values;
  for (const auto& [name, value] : before.key.parameters.values) {
    const auto now = values.extract(name);
    if (!now || now.mapped() != value)
      changes.push_back(now ? name + '=' + to_string(now.mapped()) : "no " + name);
  }
  for (const auto& [name, value] : values) changes.push_back(name + '=' + to_string(value));
  if (after.key.threads != before.key.threads)
    changes.push_back(fmt::format("threads={}", after.key.threads));
  if (after.key.device != before.key.device) changes.push_back(fmt::format("device={}", after.key.device));
  if (after.workload_version != before.workload_version)
    changes.emplace_back("a new version of the workload");
  if (after.input_digest != before.input_digest) changes.emplace_back("another input");
  return changes.empty() ? "another clock or check" : fmt::to_string(fmt::join(changes, ", "));
}

// A change of a setting starts a new series, and a slowdown that came with it would otherwise be in neither.
std::string ending_of(const CaseHistory& ended, const std::vector<const CaseHistory*>& of_its_variant,
                      const Sides& runs) {
  const std::size_t next = ended.timed.rbegin()->first + 1;
  if (next == runs.size()) return "";
  const Case& last = ended.latest();
  const Case* heir = nullptr;
  for (const CaseHistory* other : of_its_variant) {
    const auto& [run, first] = *other->timed.begin();
    if (run == next && (heir == nullptr || first->input_digest == last.input_digest)) heir = first;
  }
  if (heir != nullptr) {
    const ComparedTimes times =
        compare_times(last, TimingNoise(runs[next - 1]->cases), *heir, TimingNoise(runs[next]->cases));
    return fmt::format("From run {} on, it has {}, and so starts a new series. {}", next + 1,
                       how_work_differs(last, *heir), explain(times));
  }
  const std::vector<Case>& latest = runs.back()->cases;
  const auto untimed = std::ranges::find(latest, last.key, &Case::key);
  return fmt::format("It has no time from run {} on. {}", next + 1,
                     untimed == latest.end() ? "The latest run does not have it."
                                             : fmt::format("In the latest run it has the status {}: {}.",
                                                           to_string(untimed->status), untimed->reason));
}

}  // namespace

// Nodes may share a label, and the runners of a CI change theirs, so a name alone does not decide. A run
// whose GPU was missing is still the same machine's.
bool is_history(const std::vector<Machine>& results) {
  const auto distinct = [&](auto key) { return count_distinct(results, key); };
  const auto gpu_name = [](const Machine& run) {
    return run.record.gpus.empty() ? "" : run.record.gpus[0].name;
  };
  const bool lacks_a_gpu = std::ranges::any_of(
      results, [](const Machine& run) { return run.unreadable.empty() && run.record.gpus.empty(); });
  if (distinct([](const Machine& run) { return run.record.cpu.name; }) != 1 ||
      distinct(gpu_name) > (lacks_a_gpu ? 2 : 1) || !repeats_a_case(results))
    return false;
  const std::size_t runs =
      std::ranges::count_if(results, [](const Machine& run) { return run.unreadable.empty(); });
  const bool has_one_name = distinct([](const Machine& run) { return run.host; }) == 1;
  const std::size_t commits = distinct([](const Machine& run) { return source_of(run).build.commit; });
  if (commits >= 3 && 2 * commits >= runs) return has_one_name || runs > most_side_by_side;
  // One machine does not start several runs within a second, as the nodes of a cluster do.
  const std::size_t dates = distinct([](const Machine& run) { return source_of(run).started; });
  return has_one_name && 2 * distinct(first_gpu) <= runs && 10 * dates >= 9 * runs;
}

void sort_by_date(std::vector<Machine>& results) {
  if (have_dates(results))
    std::ranges::stable_sort(results, {}, [](const Machine& run) { return source_of(run).started; });
}

History trace_history(const std::vector<Machine>& results) {
  History history;
  for (const Machine& result : results) history.runs.push_back(&result);
  if (have_dates(results))
    std::ranges::stable_sort(history.runs, {}, [](const Machine* run) { return source_of(*run).started; });
  std::map<std::string, std::size_t> case_places;
  std::vector<std::map<std::string, std::size_t>> time_places;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    const TimingNoise noise(history.runs[run]->cases);
    for (const Case& one : history.runs[run]->cases) {
      if (!one.is_timed()) continue;
      const std::size_t place = case_places.emplace(key_in_history(one), history.cases.size()).first->second;
      history.cases.resize(case_places.size());
      time_places.resize(case_places.size());
      CaseHistory& own = history.cases[place];
      if (!own.timed.emplace(run, &one).second) continue;
      add_time(own, time_places[place], "total", run, noise.of(one, one.total));
      for (const StageTiming& stage : one.stages) {
        if (!stage.sweep_point)
          add_time(own, time_places[place], stage.name, run, noise.of(one, stage.timing));
      }
    }
  }
  std::map<std::pair<std::string, std::string>, std::vector<const CaseHistory*>> by_variant;
  for (const CaseHistory& one : history.cases)
    by_variant[{one.latest().key.workload, one.latest().key.variant}].push_back(&one);
  for (CaseHistory& one : history.cases) {
    find_steps(one, history.runs);
    one.ending =
        ending_of(one, by_variant[{one.latest().key.workload, one.latest().key.variant}], history.runs);
  }
  return history;
}

std::string short_commit(const Machine& run) {
  const BuildRecord& build = source_of(run).build;
  const std::string commit = build.commit.value_or("").substr(0, 10);
  return build.dirty && !commit.empty() ? commit + ", modified" : commit;
}

}  // namespace reprise
