#include "reports/compare/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace reprise {
namespace {

// A stage that is this small a part of its job is nearly always noisy, and is not worth a caveat.
constexpr double least_share_of_interest = 0.02;

void hold_to_limit(const ComparedCase& one, double limit, GateOutcome& outcome) {
  const std::string name = fmt::format(
      "{} on {}", describe_case(one.id.workload, one.id.variant + one.id.marks, one.id.parameters),
      one.id.machine);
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
  if (!open.empty() && outcome.failures.size() == failures_before) outcome.caveats.push_back(open);
}

void require_coverage(const Machine& first, const Machine& machine, const Comparison& comparison,
                      GateOutcome& outcome) {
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
  const auto left_out = std::ranges::count_if(comparison.left_out, [&](const LeftOutCase& one) {
    return one.id.machine == machine.name &&
           timed.contains(describe_case(one.id.workload, one.id.variant, one.id.parameters));
  });
  if (left_out > 0)
    outcome.caveats.push_back(fmt::format("Of the cases that {} has timed, {} had no equal on {}.",
                                          first.name, left_out, machine.name));
}

}  // namespace

GateOutcome apply_gate(const std::vector<Machine>& machines, const Comparison& comparison,
                       std::optional<double> percent) {
  GateOutcome outcome{.percent = percent};
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.failed())
        outcome.failures.push_back(fmt::format("{} on {} has the status {}: {}.", describe_case(one.key),
                                               machine.name, to_string(one.status), one.reason));
    }
  }
  if (!percent) return outcome;
  for (const ComparedCase& one : comparison.cases) hold_to_limit(one, 1 + *percent / 100, outcome);
  for (std::size_t k = 1; k < machines.size(); ++k)
    require_coverage(machines[0], machines[k], comparison, outcome);
  return outcome;
}

}  // namespace reprise
