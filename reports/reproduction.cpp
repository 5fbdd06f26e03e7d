#include "reports/reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "support/text.hpp"

namespace reprise {
namespace {

const Case* find_case(const CaseRecipe& recipe, const std::vector<Case>& cases) {
  const auto found = std::ranges::find_if(cases, [&](const Case& one) {
    return one.key.workload == recipe.workload && one.key.variant == recipe.variant &&
           one.key.inputs.empty() &&
           std::ranges::includes(one.key.parameters.values, recipe.parameters.values);
  });
  return found != cases.end() ? &*found : nullptr;
}

std::string format_value(double value, const std::string& unit) {
  if (unit == "s") return format_seconds(value);
  if (unit == "%") return fmt::format("{:.1f}%", 100 * value);
  return (value == std::floor(value) ? fmt::format("{}", value) : format_figure(value)) + unit;
}

std::string render_table(const Table& table, const Lookup& lookup) {
  std::vector<std::vector<std::string>> lines{{"", ""}};
  lines[0].insert(lines[0].end(), table.columns.begin(), table.columns.end());
  for (const Row& row : table.rows) {
    std::vector<std::string> published{row.label, "published"};
    std::vector<std::string> measured{"", "measured"};
    for (const Cell& cell : row.cells) {
      published.push_back(cell.published.empty() ? "" : cell.published + (row.unit == "s" ? " s" : row.unit));
      const auto estimate = cell.measured.empty() ? std::nullopt : evaluate(cell.measured, lookup);
      measured.push_back(estimate ? format_value(estimate->value, row.unit)
                                  : (cell.measured.empty() ? "" : "not run"));
    }
    if (std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.published.empty(); })) {
      measured[0] = row.label;
    } else {
      lines.push_back(published);
    }
    lines.push_back(measured);
  }
  return format_table(lines);
}

std::string render_claim(const Claim& claim, const std::optional<Estimate>& measured) {
  const auto show = [&](double value) { return format_value(value, claim.unit); };
  std::vector<std::string> limits;
  if (claim.at_least) limits.push_back("at least " + show(*claim.at_least));
  if (claim.at_most) limits.push_back("at most " + show(*claim.at_most));
  const std::string found = measured ? fmt::format("; measured {} ({} to {})", show(measured->value),
                                                   show(measured->low), show(measured->high))
                                     : "";
  return fmt::format("- **{}**: {}\n  Test: {} is {}{}.\n", to_string(judge(claim, measured)), claim.text,
                     claim.meaning, fmt::join(limits, " and "), found);
}

std::string render_gaps(const Paper& paper, const std::vector<Case>& cases, bool quick) {
  std::map<std::string, std::set<std::string>> by_cause;
  for (const CaseRecipe& recipe : paper.recipes(quick)) {
    const Case* one = find_case(recipe, cases);
    if (one != nullptr && one->status == Status::Passed) continue;
    by_cause[one != nullptr ? to_string(one->status) + ": " + one->reason : "not in the result"].insert(
        recipe.workload + " " + recipe.variant);
  }
  if (by_cause.empty()) return "Every case was verified against serial.\n";
  std::string text = "Only verified cases give figures. These gave none:\n\n";
  for (const auto& [cause, names] : by_cause)
    text += fmt::format("- {} ({})\n", fmt::join(names, ", "), cause);
  return text;
}

}  // namespace

std::string to_string(Verdict verdict) {
  constexpr std::array names{"holds", "holds in direction", "reversed", "undecided", "not run"};
  return names.at(static_cast<std::size_t>(verdict));
}

Verdict judge(const Claim& claim, const std::optional<Estimate>& measured) {
  if (!measured) return Verdict::NotRun;
  const double least = claim.at_least.value_or(-std::numeric_limits<double>::infinity());
  const double most = claim.at_most.value_or(std::numeric_limits<double>::infinity());
  if (measured->low >= least && measured->high <= most) return Verdict::Holds;
  if (!claim.neutral)
    return measured->high < least || measured->low > most ? Verdict::Reversed : Verdict::Undecided;
  if (measured->low <= *claim.neutral && measured->high >= *claim.neutral) return Verdict::Undecided;
  const bool claims_above = least >= *claim.neutral;
  return claims_above == (measured->low > *claim.neutral) ? Verdict::HoldsInDirection : Verdict::Reversed;
}

Lookup lookup_in(const Paper& paper, const std::vector<Case>& cases, bool quick) {
  return [&paper, &cases, quick](const Reference& reference) -> std::optional<Estimate> {
    const Case* one = find_case(paper.recipe(reference, quick), cases);
    if (one == nullptr || one->status != Status::Passed) return std::nullopt;
    if (const auto timing = one->time_of(reference.quantities))
      return Estimate{timing->median, timing->low, timing->high};
    if (reference.quantities.size() > 1) return std::nullopt;
    const std::string& name = reference.quantities.front();
    std::optional<double> exact;
    if (one->key.parameters.values.contains(name)) exact = one->key.parameters.number(name);
    if (one->metrics.contains(name)) exact = one->metrics.at(name);
    return exact ? std::optional(Estimate{*exact, *exact, *exact}) : std::nullopt;
  };
}

std::string render_reproduction(const Paper& paper, const std::vector<Case>& cases, bool quick,
                                const std::string& hardware) {
  const Lookup lookup = lookup_in(paper, cases, quick);
  std::string text = fmt::format("# {}\n\n- Published on: {}\n- Measured on: {}\n\n", paper.citation,
                                 paper.hardware, hardware);
  if (quick)
    text +=
        "**These are the quick sizes, not the paper's.** They show that everything runs, and settle no "
        "claim.\n\n";
  text += render_gaps(paper, cases, quick);
  std::map<Verdict, int> tally;
  for (const Experiment& experiment : paper.experiments) {
    text += fmt::format("\n## {} ({})\n", experiment.title, experiment.name);
    if (experiment.table) text += '\n' + render_table(*experiment.table, lookup);
    for (const std::string& note : experiment.notes) text += '\n' + note + '\n';
    if (!experiment.claims.empty()) text += '\n';
    for (const Claim& claim : experiment.claims) {
      const auto measured = evaluate(claim.measure, lookup);
      ++tally[judge(claim, measured)];
      text += render_claim(claim, measured);
    }
    if (!experiment.errata.empty())
      text += fmt::format("\nErrata:\n\n- {}\n", fmt::join(experiment.errata, "\n- "));
  }
  std::vector<std::string> counts;
  counts.reserve(tally.size());
  for (const auto& [verdict, count] : tally)
    counts.push_back(fmt::format("{}: {}", to_string(verdict), count));
  return counts.empty() ? text : text + fmt::format("\n## Verdicts\n\n{}.\n", fmt::join(counts, "; "));
}

}  // namespace reprise
