#include "reports/reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "reports/figures.hpp"
#include "reports/replicates.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

std::optional<Estimate> quantity_of(const Case& one, const Reference& reference) {
  if (const auto timing = one.time_of(reference.quantities)) {
    if (reference.statistic == "mean") return mean_of(timing->samples, one.launches);
    if (reference.statistic == "stdev") return deviation_of(timing->samples, one.launches);
    const auto bounds = with_confidence(*timing, one.launches);
    return Estimate{timing->median, bounds.value_or(*timing).low, bounds.value_or(*timing).high,
                    bounds.has_value()};
  }
  if (reference.quantities.size() > 1 || !reference.statistic.empty()) return std::nullopt;
  const std::string& name = reference.quantities.front();
  std::optional<double> exact;
  if (one.key.parameters.values.contains(name)) exact = one.key.parameters.number(name);
  if (one.metrics.contains(name)) exact = one.metrics.at(name);
  const auto error = one.metrics.find(name + standard_error_ending);
  const double margin = error == one.metrics.end() ? 0 : 1.96 * error->second;
  return exact ? std::optional(Estimate{*exact, *exact - margin, *exact + margin}) : std::nullopt;
}

std::string format_value(double value, const std::string& unit) {
  if (unit.ends_with('s')) return format_seconds(value);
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
      published.push_back(
          cell.published.empty() ? "" : cell.published + (row.unit.ends_with('s') ? " " : "") + row.unit);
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
  if (!claim.not_run.empty())
    return fmt::format("- **{}**: {}\n  {}\n", to_string(Verdict::NotRun), claim.text, claim.not_run);
  const auto show = [&](double value) { return format_value(value, claim.unit); };
  std::vector<std::string> limits;
  if (claim.at_least) limits.push_back("at least " + show(*claim.at_least));
  if (claim.at_most) limits.push_back("at most " + show(*claim.at_most));
  std::string found;
  if (measured) {
    found = fmt::format(
        "; measured {} ({})", show(measured->value),
        measured->bounded ? show(measured->low) + " to " + show(measured->high) : "from a single sample");
  }
  return fmt::format("- **{}**: {}\n  Test: {} is {}{}.\n", to_string(judge(claim, measured)), claim.text,
                     claim.meaning, fmt::join(limits, " and "), found);
}

using CasesByRemark = std::map<std::string, std::set<std::string>>;

std::string render_remarks(const CasesByRemark& remarks) {
  std::string text;
  for (const auto& [remark, names] : remarks)
    text += fmt::format("- {} ({})\n", fmt::join(names, ", "), remark);
  return text;
}

std::string render_standing(const Paper& paper, const CaseFinder& find_case, bool quick) {
  CasesByRemark gaps;
  CasesByRemark notes;
  for (const CaseRecipe& recipe : paper.recipes(quick)) {
    const Case* one = find_case(recipe);
    const std::string name = recipe.workload + " " + recipe.variant;
    if (one == nullptr || one->status != Status::Passed) {
      gaps[one != nullptr ? to_string(one->status) + ": " + one->reason : "not in the result"].insert(name);
    } else {
      for (const std::string& note : one->notes) notes[note].insert(name);
    }
  }
  const std::string text =
      gaps.empty() ? "Every case was verified against serial.\n"
                   : "Only verified cases give figures. These gave none:\n\n" + render_remarks(gaps);
  return notes.empty() ? text : text + "\nNoted while measuring:\n\n" + render_remarks(notes);
}

}  // namespace

std::string to_string(Verdict verdict) {
  constexpr std::array names{"holds", "holds in direction", "reversed", "undecided", "not run"};
  return names.at(static_cast<std::size_t>(verdict));
}

Verdict judge(const Claim& claim, const std::optional<Estimate>& measured) {
  if (!measured) return Verdict::NotRun;
  if (!measured->bounded) return Verdict::Undecided;
  const double least = claim.at_least.value_or(-std::numeric_limits<double>::infinity());
  const double most = claim.at_most.value_or(std::numeric_limits<double>::infinity());
  if (measured->low >= least && measured->high <= most) return Verdict::Holds;
  if (!claim.neutral)
    return measured->high < least || measured->low > most ? Verdict::Reversed : Verdict::Undecided;
  if (measured->low <= *claim.neutral && measured->high >= *claim.neutral) return Verdict::Undecided;
  const bool claims_above = least >= *claim.neutral;
  return claims_above == (measured->low > *claim.neutral) ? Verdict::HoldsInDirection : Verdict::Reversed;
}

std::optional<Estimate> measure(const Claim& claim, const Lookup& lookup) {
  return claim.not_run.empty() ? evaluate(claim.measure, lookup) : std::nullopt;
}

Lookup lookup_in(const Paper& paper, const CaseFinder& find_case, bool quick) {
  return [&paper, find_case, quick](const Reference& reference) -> std::optional<Estimate> {
    const Case* one = find_case(paper.recipe(reference, quick));
    if (one == nullptr || one->status != Status::Passed) return std::nullopt;
    if (const auto estimate = quantity_of(*one, reference)) return estimate;
    throw InputError(
        fmt::format("the case '{}' has no stage, metric or parameter '{}'; its result is kept, so mend the "
                    "paper and use --resume",
                    reference.case_name, fmt::join(reference.quantities, "+")));
  };
}

std::string render_reproduction(const Paper& paper, const CaseFinder& find_case, bool quick,
                                const std::string& hardware) {
  const Lookup lookup = lookup_in(paper, find_case, quick);
  std::string text = fmt::format("# {}\n\n- Published on: {}\n- Measured on: {}\n\n", paper.citation,
                                 paper.hardware, hardware);
  if (quick)
    text +=
        "**These are the quick sizes, not the paper's.** They show that everything runs, and settle no "
        "claim.\n\n";
  text += render_standing(paper, find_case, quick);
  std::map<Verdict, int> tally;
  for (const Experiment& experiment : paper.experiments) {
    text += fmt::format("\n## {} ({})\n", experiment.title, experiment.name);
    if (experiment.table) text += '\n' + render_table(*experiment.table, lookup);
    if (experiment.figure) {
      text += '\n' + render_figure(*experiment.figure, [&](const Reference& source) {
                return find_case(paper.recipe(source, quick));
              });
    }
    for (const std::string& note : experiment.notes) text += '\n' + note + '\n';
    if (!experiment.claims.empty()) text += '\n';
    for (const Claim& claim : experiment.claims) {
      const auto measured = measure(claim, lookup);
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
