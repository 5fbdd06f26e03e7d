// The sections that say what changed between runs: each case by stage, the machines, the builds and the gate.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/common/short_names.hpp"
#include "reports/render/report.hpp"

namespace reprise {
namespace {

Entry entry_of(SpeedVerdict verdict) {
  constexpr std::array tones{Tone::Good, Tone::Bad, Tone::None, Tone::Open};
  return {to_string(verdict), tones.at(static_cast<std::size_t>(verdict))};
}

// The two times, their ratio and its verdict.
void append_times(std::vector<Entry>& row, const ComparedTime& time) {
  for (const double seconds : time.seconds)
    row.push_back(seconds > 0 ? Entry::of(seconds, "s") : Entry("none"));
  row.insert(row.end(), {time.ratio ? Entry::of(*time.ratio, "x") : Entry(), entry_of(time.verdict)});
}

bool has_change(const ComparedTimes& times) {
  return is_change(times.total.verdict) || std::ranges::any_of(times.stages, [](const ComparedTime& stage) {
           return is_change(stage.verdict);
         });
}

void add_stages(Document& document, const Comparison& comparison, const std::vector<std::string>& names,
                bool of_changed) {
  Grid grid{{"Case", "Stage", "Time on " + comparison.machines[0].name, "Its time", "Ratio", "Verdict"}};
  for (std::size_t k = 0; k < comparison.cases.size(); ++k) {
    const ComparedCase& one = comparison.cases[k];
    if (has_change(one.times) != of_changed) continue;
    std::string name = comparison.machines.size() > 2 ? names[k] + " on " + one.id.machine : names[k];
    for (const ComparedTime& stage : one.times.stages) {
      if (stage.is_sweep_point && !is_change(stage.verdict)) continue;
      append_times(grid.emplace_back(std::vector<Entry>{std::exchange(name, ""), stage.name}), stage);
    }
  }
  if (grid.size() > 1)
    document.table(grid, of_changed ? "The stages of the cases that changed"
                                    : "The stages of the cases with no sure change");
}

void add_differences(Document& document, const Comparison& comparison,
                     const std::vector<RecordDifference>& differences, const char* if_none) {
  if (differences.empty()) {
    document.paragraph(if_none);
    return;
  }
  Grid grid{{"Differs in"}};
  for (const ComparedMachine& machine : comparison.machines) grid[0].emplace_back(machine.name);
  for (const RecordDifference& difference : differences) {
    grid.push_back({difference.title()});
    for (std::size_t k = 0; k < difference.values.size(); ++k)
      grid.back().emplace_back(difference.text_of(k));
  }
  document.table(grid);
}

void add_cases(Document& document, const Comparison& comparison) {
  ShortNames short_names;
  const auto name_of = [&](const CaseOnMachine& id) {
    return short_names.of(id.workload, id.variant + id.marks, id.parameters);
  };
  for (const ComparedCase& one : comparison.cases) short_names.add(one.id.workload, one.id.parameters);
  Grid grid{{"Case", "Machine", "Time on " + comparison.machines[0].name, "Its time", "Ratio", "Verdict"}};
  std::vector<std::string> names;
  std::vector<std::string> reasons;
  for (const ComparedCase& one : comparison.cases) {
    names.push_back(name_of(one.id) + one.placement);
    append_times(grid.emplace_back(std::vector<Entry>{names.back(), one.id.machine}), one.times.total);
    if (one.threads[0] != one.threads[1])
      grid.back()[1].detail = fmt::format("threads: {}, against {}", one.threads[1], one.threads[0]);
    reasons.push_back(fmt::format("{} on {}: {}", names.back(), one.id.machine, one.explanation));
    for (const std::string& note : one.notes) reasons.back() += ' ' + note;
  }
  if (grid.size() > 1) document.table(grid);
  document.list("", reasons);
  add_stages(document, comparison, names, /*of_changed=*/true);
  add_stages(document, comparison, names, /*of_changed=*/false);
  for (const LeftOutCase& one : comparison.left_out) short_names.add(one.id.workload, one.id.parameters);
  Grid left_out{{"Case", "For", "Why"}};
  for (const LeftOutCase& one : comparison.left_out)
    left_out.push_back({name_of(one.id), one.id.machine, one.reason});
  if (left_out.size() > 1) document.table(left_out, fmt::format("Left out ({})", left_out.size() - 1));
}

}  // namespace

void add_changes(Document& document, const Comparison& comparison, int level) {
  document.heading(level, "Case by case");
  add_cases(document, comparison);
  document.heading(level, "Machines");
  add_differences(document, comparison, comparison.machine_differences,
                  "The hardware, its settings, the operating system and the file systems are the same.");
  document.heading(level, "Builds");
  add_differences(document, comparison, comparison.build_differences,
                  "The source, compilers, flags and executable are the same.");
}

std::string summary_of(const GateOutcome& gate) {
  if (!gate.failures.empty()) return gate.percent ? "The gate has failed:" : "These cases have failed:";
  if (!gate.percent) return "";
  return fmt::format("The gate has passed: no case failed, and no total or stage is surely over {}% slower.",
                     *gate.percent);
}

void add_gate(Document& document, const GateOutcome& gate) {
  if (const std::string summary = summary_of(gate); !summary.empty())
    document.paragraph(summary, gate.failures.empty() ? Tone::Good : Tone::Bad);
  document.list("", gate.failures);
  document.list("It could not judge these:", gate.caveats);
}

}  // namespace reprise
