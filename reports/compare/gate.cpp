#include "reports/compare/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "reports/common/short_names.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// A stage that is this small a part of its job is nearly always noisy, and is not worth a caveat.
constexpr double least_share_of_interest = 0.02;

std::string name_for_gate(const CaseOnMachine& id, const std::string& placement, const ShortNames& names) {
  return fmt::format("{}{} on {}", names.of(id.workload, id.variant + id.marks, id.parameters), placement,
                     id.machine);
}

void hold_to_limit(const ComparedCase& one, const std::string& name, double limit, GateOutcome& outcome) {
  std::string open;
  const auto hold = [&](const ComparedTime& time, const std::string& part) {
    if (!time.ratio) {
      if (time.seconds[0] > 0) outcome.caveats.push_back(fmt::format("{}: {} is gone.", name, part));
      return;
    }
    const Estimate& ratio = *time.ratio;
    if (ratio.bounded && ratio.low > limit) {
      outcome.failures.push_back(fmt::format("{}: {} {} ({} to {}).", name, part,
                                             change_in_words(ratio.value), format_figure(ratio.low),
                                             format_figure(ratio.high)));
    } else if (open.empty() && ratio.bounded && ratio.value > limit &&
               time.seconds[1] > least_share_of_interest * one.times.total.seconds[1]) {
      open = fmt::format("{}: {} {}, but noise could explain enough of that ({} to {}).", name, part,
                         change_in_words(ratio.value), format_figure(ratio.low), format_figure(ratio.high));
    }
  };
  const std::size_t failures_before = outcome.failures.size();
  hold(one.times.total, "the total");
  for (const ComparedTime& stage : one.times.stages) hold(stage, fmt::format("the stage '{}'", stage.name));
  if (const auto& ratio = one.times.total.ratio; ratio && !ratio->bounded)
    open = name + ": a run has only one sample, so no slowdown can be shown.";
  if (one.threads[0] != one.threads[1])
    outcome.caveats.push_back(
        fmt::format("{}: its threads went from {} to {}.", name, one.threads[0], one.threads[1]));
  if (!open.empty() && outcome.failures.size() == failures_before) outcome.caveats.push_back(open);
}

// A wide interval passes any gate, so a pass must say how much it leaves open.
void note_blind_cases(const Comparison& comparison, const ShortNames& names, double limit,
                      GateOutcome& outcome) {
  const auto most_of = [](const ComparedCase& one) {
    const std::optional<Estimate>& ratio = one.times.total.ratio;
    return ratio && one.times.total.verdict == SpeedVerdict::Undecided ? ratio->high : 0;
  };
  const double open = limit * same_within;
  const auto count =
      std::ranges::count_if(comparison.cases, [&](const ComparedCase& one) { return most_of(one) > open; });
  if (count == 0) return;
  const ComparedCase& worst = *std::ranges::max_element(comparison.cases, {}, most_of);
  outcome.caveats.push_back(
      fmt::format("In {} of {} cases, noise could hide a total that is over {:.0f}% slower. The widest is "
                  "{}, which may take {} times as "
                  "long. More launches, or a quieter machine, would narrow that.",
                  count, comparison.cases.size(), 100 * (open - 1),
                  name_for_gate(worst.id, worst.placement, names), format_figure(most_of(worst))));
}

void require_coverage(const Machine& first, const Machine& machine, const Comparison& comparison,
                      const ShortNames& names, GateOutcome& outcome) {
  if (machine.is_unfinished())
    outcome.failures.push_back(fmt::format("The run on {} did not finish.", machine.name));
  std::set<std::string> timed;
  for (const Case& one : first.cases) {
    if (one.is_timed()) timed.insert(describe_case(one.key));
  }
  for (const Case& one : machine.cases) {
    if (one.status == Status::Skipped && timed.contains(describe_case(one.key)))
      outcome.failures.push_back(
          fmt::format("{} on {} was skipped: {}.", describe_case(one.key), machine.name, one.reason));
  }
  const auto can_show_it = [&](const ComparedCase& one) {
    return one.id.machine == machine.name && one.times.total.ratio && one.times.total.ratio->bounded;
  };
  if (std::ranges::none_of(comparison.cases, can_show_it))
    outcome.failures.push_back(fmt::format(
        "No case did the same work on {} and on {} with more than one sample, so nothing was tested.",
        first.name, machine.name));
  for (const LeftOutCase& one : comparison.left_out) {
    if (one.id.machine == machine.name &&
        timed.contains(describe_case(one.id.workload, one.id.variant, one.id.parameters)))
      outcome.caveats.push_back(fmt::format("{}: {}.", name_for_gate(one.id, "", names), one.reason));
  }
}

}  // namespace

GateOutcome apply_gate(const std::vector<Machine>& machines, const Comparison& comparison,
                       std::optional<double> percent) {
  GateOutcome outcome{.percent = percent};
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.failed())
        outcome.failures.push_back(
            fmt::format("{} on {}{} has the status {}: {}.", describe_case(one.key), machine.name,
                        percent && &machine == &machines.front() ? ", the baseline," : "",
                        to_string(one.status), one.reason));
    }
  }
  if (!percent) return outcome;
  for (const Machine& machine : machines) {
    if (!machine.contradictions.empty()) outcome.caveats.push_back(machine.warning());
  }
  ShortNames names;
  for (const ComparedCase& one : comparison.cases) names.add(one.id.workload, one.id.parameters);
  for (const LeftOutCase& one : comparison.left_out) names.add(one.id.workload, one.id.parameters);
  const double limit = 1 + *percent / 100;
  for (const ComparedCase& one : comparison.cases)
    hold_to_limit(one, name_for_gate(one.id, one.placement, names), limit, outcome);
  for (std::size_t k = 1; k < machines.size(); ++k)
    require_coverage(machines[0], machines[k], comparison, names, outcome);
  note_blind_cases(comparison, names, limit, outcome);
  return outcome;
}

}  // namespace reprise
