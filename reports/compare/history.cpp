#include "reports/compare/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace reprise {
namespace {

const Machine::Source& source_of(const Machine& run) { return run.sources[0]; }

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

std::string key_in_history(const Case& one) { return fmt::format("{} {}", work_of(one), one.key.threads); }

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
  if (!own.runs.empty() && own.runs.back() == run) return;  // The same case on a further GPU.
  own.runs.push_back(run);
  own.times.push_back(time);
}

std::vector<RecordDifference> changes_between(const Sides& two) {
  std::vector<RecordDifference> changes = build_differences(two);
  std::ranges::move(machine_differences(two), std::back_inserter(changes));
  return changes;
}

std::string cause_among(const std::vector<RecordDifference>& changes, const Case& measured,
                        const Sides& two) {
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
  if (causes.empty())
    return "Nothing that the results record changed with it, so the machine's load may be the cause.";
  return fmt::format("It came with {}.{}", fmt::join(causes, ", and with "),
                     causes.size() > 1 ? " The results cannot tell which is the cause." : "");
}

void find_steps(CaseHistory& history, const Sides& runs) {
  std::map<std::array<std::size_t, 2>, std::vector<HistoryStep::Part>> parts;
  for (TimeHistory& time : history.times) {
    time.levels = find_levels(time.times);
    for (std::size_t k = 1; k < time.levels.size(); ++k) {
      const TimeLevel& before = time.levels[k - 1];
      const TimeLevel& after = time.levels[k];
      parts[{time.runs[after.first - 1], time.runs[after.first]}].push_back(
          {time.name, {before.seconds, after.seconds}, before.count == 1 || after.count == 1});
    }
  }
  for (auto& [between, moved] : parts) {
    const Sides two{runs[between[0]], runs[between[1]]};
    HistoryStep& step = history.steps.emplace_back(between, std::move(moved), changes_between(two));
    step.cause = cause_among(step.changes, *history.latest, two);
  }
}

}  // namespace

// Nodes may share a label, and results may be labelled by their commits, so a name alone does not decide.
bool is_history(const std::vector<Machine>& results) {
  const auto distinct = [&](auto key) { return count_distinct(results, key); };
  if (distinct([](const Machine& run) { return run.hardware; }) != 1 || !repeats_a_case(results))
    return false;
  const bool has_one_name = distinct([](const Machine& run) { return run.host; }) == 1;
  const std::size_t gpus = distinct(first_gpu);
  const bool has_new_commits = distinct([](const Machine& run) { return source_of(run).build.commit; }) > 1;
  if (!has_one_name)
    return has_new_commits && gpus == 1 && results.size() > most_side_by_side &&
           std::ranges::any_of(results, [](const Machine& run) { return !first_gpu(run).empty(); });
  // One machine does not start several runs within a second, as the nodes of a cluster do.
  const std::size_t dates = distinct([](const Machine& run) { return source_of(run).started; });
  return has_new_commits || (2 * gpus <= results.size() && dates >= 3 && 10 * dates >= 9 * results.size());
}

History trace_history(const std::vector<Machine>& results) {
  History history;
  for (const Machine& result : results) history.runs.push_back(&result);
  const auto date_of = [](const Machine* run) { return source_of(*run).started; };
  if (std::ranges::all_of(history.runs, [&](const Machine* run) { return date_of(run).has_value(); }))
    std::ranges::stable_sort(history.runs, {}, date_of);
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
      own.latest = &one;
      add_time(own, time_places[place], "total", run, noise.of(one, one.total));
      for (const StageTiming& stage : one.stages) {
        if (!stage.sweep_point)
          add_time(own, time_places[place], stage.name, run, noise.of(one, stage.timing));
      }
    }
  }
  for (CaseHistory& one : history.cases) find_steps(one, history.runs);
  return history;
}

std::string short_commit(const Machine& run) {
  const BuildRecord& build = source_of(run).build;
  const std::string commit = build.commit.value_or("").substr(0, 10);
  return build.dirty && !commit.empty() ? commit + ", modified" : commit;
}

}  // namespace reprise
