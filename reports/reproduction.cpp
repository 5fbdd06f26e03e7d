#include "reports/reproduction.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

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

// One launch cannot show the noise between launches. docs/method.md says where this allowance comes from.
constexpr double unpooled_allowance = 1.25;

bool is_unpooled_time(const Case& one, const Reference& reference) {
  return one.time_of(reference.quantities) && reference.statistic != "stdev" &&
         one.launches.front() == one.launches.back();
}

// The claim's measure, with that allowance. `note_unpooled` sees each case that needed it.
std::optional<Estimate> measure_warily(const Claim& claim, const Paper& paper, const Witness& witness,
                                       const std::function<void(const Case&)>& note_unpooled = {}) {
  const Lookup lookup = lookup_in(paper, witness);
  return measure(claim, [&](const Reference& reference) -> std::optional<Estimate> {
    const std::optional<Estimate> plain = lookup(reference);
    const Case* one = witness.find_case(paper.recipe(reference, witness.quick));
    if (!plain || !is_unpooled_time(*one, reference)) return plain;
    if (note_unpooled) note_unpooled(*one);
    return Estimate{plain->value, std::min(plain->low, plain->value / unpooled_allowance),
                    std::max(plain->high, plain->value * unpooled_allowance)};
  });
}

std::string name_of(const Witness& witness) { return witness.name + (witness.quick ? " (quick sizes)" : ""); }

std::string where_is(const Witness& witness, const std::vector<Witness>& all) {
  return all.size() > 1 ? " on " + witness.name : "";
}

Entry published_entry(const Cell& cell, const std::string& unit) {
  if (cell.published.empty()) return {};
  Entry entry(cell.published + (unit.ends_with('s') ? " " : "") + unit);
  if (const auto printed = parse_number(cell.published))
    entry.number = Estimate{*printed * (unit == "ms" ? 1e-3 : (unit == "%" ? 1e-2 : 1))};
  return entry;
}

Entry measured_entry(const Cell& cell, const std::string& unit, const Lookup& lookup) {
  if (cell.measured.empty()) return {};
  const auto estimate = evaluate(cell.measured, lookup);
  return estimate ? Entry::of(*estimate, unit) : Entry("not run");
}

// As the paper has it, with a measured row under each published one.
Grid grid_for_one(const Table& table, const std::string& machine, const Lookup& lookup) {
  Grid lines{{"", ""}};
  lines[0].insert(lines[0].end(), table.columns.begin(), table.columns.end());
  for (const Row& row : table.rows) {
    std::vector<Entry> published{row.label, "published"};
    std::vector<Entry> measured{"", "measured on " + machine};
    for (const Cell& cell : row.cells) {
      published.push_back(published_entry(cell, row.unit));
      measured.push_back(measured_entry(cell, row.unit, lookup));
    }
    if (std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.published.empty(); })) {
      measured[0] = row.label;
      measured[1] = "measured";
    } else {
      lines.push_back(published);
    }
    lines.push_back(measured);
  }
  return lines;
}

// A line for each of the paper's cells, and a column for each machine.
Grid grid_for_several(const Table& table, const std::vector<Witness>& witnesses,
                      const std::vector<Lookup>& lookups) {
  const auto has_published = [](const Row& row) {
    return std::ranges::any_of(row.cells, [](const Cell& cell) { return !cell.published.empty(); });
  };
  const bool published = std::ranges::any_of(table.rows, has_published);
  Grid lines{{"", ""}};
  if (published) lines[0].emplace_back("Published");
  for (const Witness& witness : witnesses) lines[0].emplace_back(name_of(witness));
  for (const Row& row : table.rows) {
    std::string label = row.label;
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (row.cells[k].published.empty() && row.cells[k].measured.empty()) continue;
      lines.push_back({std::exchange(label, ""), table.columns[k]});
      if (published) lines.back().push_back(published_entry(row.cells[k], row.unit));
      for (const Lookup& lookup : lookups)
        lines.back().push_back(measured_entry(row.cells[k], row.unit, lookup));
    }
  }
  return lines;
}

Entry entry_of(Verdict verdict) {
  constexpr std::array tones{Tone::Good, Tone::Fair, Tone::Bad, Tone::Open, Tone::Open};
  return {to_string(verdict), tones.at(static_cast<std::size_t>(verdict))};
}

Document::Finding finding_of(const Claim& claim, const Paper& paper, const Witness& witness,
                             const std::string& where) {
  if (!claim.not_run.empty()) return {entry_of(Verdict::NotRun), claim.text, claim.not_run};
  bool widened = false;
  const auto measured = measure_warily(claim, paper, witness, [&](const Case& /*one*/) { widened = true; });
  const auto show = [&](double value) { return format_value(value, claim.unit); };
  std::vector<std::string> limits;
  if (claim.at_least) limits.push_back("at least " + show(*claim.at_least));
  if (claim.at_most) limits.push_back("at most " + show(*claim.at_most));
  std::string found;
  if (measured) {
    found = fmt::format(
        "; measured {} ({})", show(measured->value),
        measured->bounded ? show(measured->low) + " to " + show(measured->high) : "from a single sample");
    if (widened) found += ", widened as it rests on one launch";
  }
  return {entry_of(judge(claim, measured)), claim.text,
          fmt::format("Test{}: {} is {}{}.", where, claim.meaning, fmt::join(limits, " and "), found)};
}

using CasesByRemark = std::map<std::string, std::set<std::string>>;

std::vector<std::string> lines_of(const CasesByRemark& remarks) {
  std::vector<std::string> lines;
  for (const auto& [remark, names] : remarks)
    lines.push_back(fmt::format("{} ({})", fmt::join(names, ", "), remark));
  return lines;
}

void add_standing(Document& document, const Paper& paper, const Witness& witness, const std::string& where) {
  CasesByRemark gaps;
  CasesByRemark notes;
  for (const CaseRecipe& recipe : paper.recipes(witness.quick)) {
    const Case* one = witness.find_case(recipe);
    const std::string name = recipe.workload + " " + recipe.variant;
    if (one == nullptr || one->status != Status::Passed) {
      gaps[one != nullptr ? to_string(one->status) + ": " + one->reason : "not in the result"].insert(name);
    } else {
      for (const std::string& note : one->notes) notes[note].insert(name);
    }
  }
  if (witness.quick)
    document.paragraph("These are the quick sizes" + where +
                           ", not the paper's. They show that everything runs, and settle no claim.",
                       Tone::Fair);
  if (gaps.empty()) document.paragraph("Every case" + where + " was verified against serial.");
  document.list("Only verified cases give figures. These gave none" + where + ":", lines_of(gaps));
  document.list("Noted while measuring" + where + ":", lines_of(notes));
}

void add_experiment(Document& document, const Paper& paper, const Experiment& experiment,
                    const std::vector<Witness>& witnesses) {
  std::vector<Lookup> lookups;
  lookups.reserve(witnesses.size());
  for (const Witness& witness : witnesses) lookups.push_back(lookup_in(paper, witness));
  if (experiment.table)
    document.table(witnesses.size() == 1 ? grid_for_one(*experiment.table, witnesses[0].name, lookups[0])
                                         : grid_for_several(*experiment.table, witnesses, lookups));
  for (std::size_t k = 0; k < witnesses.size(); ++k) {
    const std::string title = experiment.title + where_is(witnesses[k], witnesses);
    if (experiment.table) add_chart_of(document, *experiment.table, title, lookups[k]);
    if (!experiment.figure) continue;
    if (witnesses.size() > 1) document.paragraph("Measured" + where_is(witnesses[k], witnesses) + ":");
    try {
      add_figure(document, *experiment.figure, title, [&](const Reference& source) {
        return witnesses[k].find_case(paper.recipe(source, witnesses[k].quick));
      });
    } catch (const InputError&) {
      if (!witnesses[k].may_lack_quantities) throw;
      document.paragraph("The result lacks the data of this figure.", Tone::Open);
    }
  }
  for (const std::string& note : experiment.notes) document.paragraph(note);
  std::vector<Document::Finding> findings;
  for (const Claim& claim : experiment.claims) {
    for (std::size_t k = 0; k < (claim.not_run.empty() ? witnesses.size() : 1); ++k)
      findings.push_back(finding_of(claim, paper, witnesses[k], where_is(witnesses[k], witnesses)));
  }
  document.findings(findings);
  document.list("Errata:", experiment.errata);
  std::vector<std::string> command{witnesses[0].program, "reproduce",
                                   paper.file.empty() ? experiment.name : paper.file};
  if (std::ranges::all_of(witnesses, &Witness::quick)) command.emplace_back("--quick");
  document.command(command);
}

std::vector<Verdict> verdicts_of(const Paper& paper, const Witness& witness) {
  std::vector<Verdict> verdicts;
  for (const Experiment& experiment : paper.experiments) {
    for (const Claim& claim : experiment.claims)
      verdicts.push_back(judge(claim, measure_warily(claim, paper, witness)));
  }
  return verdicts;
}

constexpr std::array all_verdicts{Verdict::Holds, Verdict::HoldsInDirection, Verdict::Reversed,
                                  Verdict::Undecided, Verdict::NotRun};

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

Lookup lookup_in(const Paper& paper, const Witness& witness) {
  return [&paper, witness](const Reference& reference) -> std::optional<Estimate> {
    const Case* one = witness.find_case(paper.recipe(reference, witness.quick));
    if (one == nullptr || one->status != Status::Passed) return std::nullopt;
    if (const auto estimate = quantity_of(*one, reference); estimate || witness.may_lack_quantities)
      return estimate;
    throw InputError(
        fmt::format("the case '{}' has no stage, metric or parameter '{}'; its result is kept, so mend the "
                    "paper and use --resume",
                    reference.case_name, fmt::join(reference.quantities, "+")));
  };
}

std::vector<CaseKey> cases_at_stake(const Paper& paper, const Witness& witness) {
  std::vector<CaseKey> at_stake;
  for (const Experiment& experiment : paper.experiments) {
    for (const Claim& claim : experiment.claims) {
      if (!measure(claim, lookup_in(paper, witness))) continue;
      std::vector<CaseKey> unpooled;
      const auto measured =
          measure_warily(claim, paper, witness, [&](const Case& one) { unpooled.push_back(one.key); });
      const auto is_within = [&](const std::optional<double>& bound) {
        return bound && measured->low <= *bound && *bound <= measured->high;
      };
      // The allowance may let a divisor be 0, which leaves no measure.
      if (!measured ||
          std::ranges::any_of(std::array{claim.at_least, claim.at_most, claim.neutral}, is_within))
        at_stake.insert(at_stake.end(), unpooled.begin(), unpooled.end());
    }
  }
  return at_stake;
}

void add_reproduction(Document& document, const Paper& paper, const std::vector<Witness>& witnesses,
                      int level) {
  document.heading(level, paper.citation, paper.field);
  std::vector<std::string> hardware{"Published on: " + paper.hardware};
  for (const Witness& witness : witnesses)
    hardware.push_back("Measured on: " + (witnesses.size() > 1 ? witness.name + ", " : "") +
                       witness.hardware);
  document.list("", hardware);
  for (const Witness& witness : witnesses)
    add_standing(document, paper, witness, where_is(witness, witnesses));
  for (const Experiment& experiment : paper.experiments) {
    document.heading(level + 1, fmt::format("{} ({})", experiment.title, experiment.name));
    add_experiment(document, paper, experiment, witnesses);
  }
  for (const Witness& witness : witnesses) {
    const std::vector<Verdict> verdicts = verdicts_of(paper, witness);
    std::vector<std::string> counts;
    for (const Verdict verdict : all_verdicts) {
      if (const auto count = std::ranges::count(verdicts, verdict); count > 0)
        counts.push_back(fmt::format("{}: {}", to_string(verdict), count));
    }
    if (counts.empty()) return;
    if (&witness == &witnesses.front()) document.heading(level + 1, "Verdicts");
    document.paragraph(fmt::format("{}{}.", fmt::join(counts, "; "), where_is(witness, witnesses)));
  }
}

Grid verdict_grid(const Paper& paper, const std::vector<Witness>& witnesses) {
  Grid grid{{"Claim"}};
  for (const Experiment& experiment : paper.experiments) {
    for (const Claim& claim : experiment.claims) grid.push_back({claim.text});
  }
  for (const Witness& witness : witnesses) {
    grid[0].emplace_back(name_of(witness));
    std::size_t row = 0;
    for (const Verdict verdict : verdicts_of(paper, witness)) grid[++row].push_back(entry_of(verdict));
  }
  return grid;
}

void add_tallies(Grid& grid, const Paper& paper, const std::vector<Witness>& witnesses) {
  if (grid.empty()) grid.push_back({"Paper", "Hold", "In direction", "Reversed", "Undecided", "Not run"});
  for (const Witness& witness : witnesses) {
    const std::vector<Verdict> verdicts = verdicts_of(paper, witness);
    grid.push_back({paper.field});
    grid.back()[0].detail = name_of(witness);
    for (const Verdict verdict : all_verdicts) {
      const auto count = std::ranges::count(verdicts, verdict);
      grid.back().push_back(Entry::of(static_cast<double>(count), ""));
      if (count > 0) grid.back().back().tone = entry_of(verdict).tone;
    }
  }
}

}  // namespace reprise
