// The section that follows one machine's cases from run to run.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/sweeps.hpp"
#include "reports/common/short_names.hpp"
#include "reports/render/report.hpp"

namespace reprise {
namespace {

std::string label_of(const History& history, std::size_t run) {
  const Machine::Source& source = history.runs[run]->sources[0];
  return fmt::format("run {} ({}{})", run + 1, source.file.filename().string(),
                     source.started ? ", " + source.started->substr(0, 10) : "");
}

std::string sentence_on(const History& history, const HistoryStep& step) {
  std::vector<std::string> parts;
  parts.reserve(step.parts.size());
  for (const HistoryStep::Part& part : step.parts) {
    parts.push_back(fmt::format("{} {} ({} to {})",
                                part.name == "total" ? "the total" : "the stage '" + part.name + "'",
                                change_in_words(part.ratio()), format_value(part.seconds[0], "s"),
                                format_value(part.seconds[1], "s")));
  }
  std::string text =
      fmt::format("From {} on, {}.", label_of(history, step.runs[1]), fmt::join(parts, ", and "));
  if (step.runs[1] > step.runs[0] + 1)
    text += fmt::format(" The last time before it is from {}.", label_of(history, step.runs[0]));
  if (std::ranges::all_of(step.parts, &HistoryStep::Part::rests_on_one_run))
    text += " Only one run stands on one side of this step, so repeat that run.";
  return text;
}

// Every stage would crowd the chart, so it has those that step, and the one that takes longest.
Chart chart_of(const History& history, const CaseHistory& one, const std::string& name) {
  Chart chart{.kind = "history", .title = name, .unit = "s", .x_axis = "run"};
  const auto longest =
      std::ranges::max_element(one.times.begin() + 1, one.times.end(), {},
                               [](const TimeHistory& time) { return time.times.back().seconds; });
  for (auto time = one.times.begin(); time != one.times.end(); ++time) {
    if (time != one.times.begin() && time != longest && time->levels.size() == 1) continue;
    for (std::size_t k = 0; k < time->runs.size(); ++k) {
      const double seconds = time->times[k].seconds;
      chart.points.push_back({.series = time->name,
                              .x = static_cast<double>(time->runs[k] + 1),
                              .value = seconds,
                              .tooltip = fmt::format("{}: {}\n{}\n{}", time->name, format_value(seconds, "s"),
                                                     label_of(history, time->runs[k]),
                                                     short_commit(*history.runs[time->runs[k]]))});
    }
  }
  for (const HistoryStep& step : one.steps)
    chart.markers.push_back({static_cast<double>(step.runs[1]) + 0.5, step.cause});
  return chart;
}

std::vector<std::string> names_of_cases(const History& history) {
  ShortNames short_names;
  std::vector<const Case*> cases;
  for (const CaseHistory& one : history.cases) {
    short_names.add(one.latest().key.workload, one.latest().key.parameters);
    cases.push_back(&one.latest());
  }
  const Sweeps sweeps(cases);
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const Case* one : cases) {
    std::string name =
        short_names.of(one->key.workload, one->key.variant + one->marks(), one->key.parameters);
    if (sweeps.sweeps_threads(one->key)) name += fmt::format(" threads={}", one->key.threads);
    if (const int use = ++uses[name]; use > 1) name += fmt::format(" (series {})", use);
    names.push_back(name);
  }
  return names;
}

void add_runs(Document& document, const History& history) {
  Grid grid{{"Run", "File", "Started", "Commit", "GPU driver", "Passed", "Failed"}};
  std::vector<std::string> failures;
  for (std::size_t k = 0; k < history.runs.size(); ++k) {
    const Machine& run = *history.runs[k];
    const Machine::Source& source = run.sources[0];
    const auto failed = std::ranges::count_if(run.cases, &Case::failed);
    grid.push_back({std::to_string(k + 1), source.file.filename().string(),
                    source.started.value_or("not recorded"), short_commit(run),
                    run.record.gpus.empty() ? "" : run.record.gpus[0].driver.value_or(""),
                    std::to_string(std::ranges::count(run.cases, Status::Passed, &Case::status)),
                    Entry(std::to_string(failed), failed > 0 ? Tone::Bad : Tone::None)});
    if (source.is_unfinished) grid.back()[5].detail = "the run did not finish";
    if (const auto first = std::ranges::find_if(run.cases, &Case::failed); failed > 0)
      failures.push_back(fmt::format("In {}, {} has the status {}: {}{}", label_of(history, k),
                                     describe_case(first->key), to_string(first->status), first->reason,
                                     failed > 1 ? fmt::format(". {} more failed too.", failed - 1) : "."));
  }
  document.list("Failed cases have no time, so they leave gaps:", failures);
  document.table(grid, "The runs");
}

}  // namespace

void add_history(Document& document, const History& history, int level) {
  const std::vector<std::string> names = names_of_cases(history);
  Document::Findings steps;
  for (std::size_t k = 0; k < history.cases.size(); ++k) {
    for (const HistoryStep& step : history.cases[k].steps) {
      const auto slower =
          std::ranges::count_if(step.parts, [](const HistoryStep::Part& part) { return part.ratio() > 1; });
      const char* const direction =
          slower == 0 ? "faster" : (slower == std::ssize(step.parts) ? "slower" : "partly slower");
      steps.push_back({.verdict = Entry(direction, slower > 0 ? Tone::Bad : Tone::Good),
                       .text = names[k],
                       .evidence = {sentence_on(history, step), step.cause}});
    }
  }
  Document::Findings endings;
  for (std::size_t k = 0; k < history.cases.size(); ++k) {
    if (const std::string& ending = history.cases[k].ending; !ending.empty())
      endings.push_back({.verdict = Entry("ends", Tone::Open), .text = names[k], .evidence = {ending}});
  }
  document.paragraph(
      fmt::format("These {} results are taken as runs of one machine, and the latest is from {}. If they are "
                  "the nodes of a cluster, give --cluster.",
                  history.runs.size(), history.runs.back()->hardware));
  document.paragraph(fmt::format(
      "Steps in their times: {}. Cases that end early, so that no later step can be seen in them: {}.",
      steps.size(), endings.size()));
  document.findings(steps);
  document.findings(endings);
  add_runs(document, history);
  document.heading(level, "Each case from run to run");
  Grid grid{{"Case", "Runs", "First total", "Last total", "Last over first", "Steps"}};
  for (std::size_t k = 0; k < history.cases.size(); ++k) {
    const std::vector<NoisyTime>& totals = history.cases[k].times[0].times;
    grid.push_back({names[k], std::to_string(totals.size()), Entry::of(totals.front().seconds, "s"),
                    Entry::of(totals.back().seconds, "s"),
                    totals.size() > 1 ? Entry::of(time_ratio(totals.front(), totals.back()), "x") : Entry(),
                    std::to_string(history.cases[k].steps.size())});
  }
  document.table(grid);
  for (std::size_t k = 0; k < history.cases.size(); ++k) {
    if (history.cases[k].times[0].runs.size() > 1)
      document.chart(chart_of(history, history.cases[k], names[k]));
  }
}

}  // namespace reprise
