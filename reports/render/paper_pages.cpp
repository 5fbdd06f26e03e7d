// The sections that set a paper's tables and claims beside what was measured.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "reports/render/figures.hpp"
#include "reports/render/report.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Outcomes = std::vector<PaperOutcome>;

std::string name_of(const PaperOutcome& outcome) {
  return outcome.machine + (outcome.quick ? " (quick sizes)" : "");
}

// Gives " on NAME", unless there is only one machine.
std::string where_is(const PaperOutcome& outcome, const Outcomes& all) {
  return all.size() > 1 ? " on " + outcome.machine : "";
}

Entry published_entry(const Cell& cell, const std::string& unit) {
  if (cell.published.empty()) return {};
  Entry entry(cell.published + (unit.ends_with('s') ? " " : "") + unit);
  if (const auto printed = parse_number(cell.published))
    entry.number = Estimate::exact(*printed * (unit == "ms" ? 1e-3 : (unit == "%" ? 1e-2 : 1)));
  return entry;
}

Entry measured_entry(const Cell& cell, const std::string& unit, const std::optional<Estimate>& value) {
  if (cell.measured.empty()) return {};
  return value ? Entry::of(*value, unit) : Entry("not run");
}

bool has_published(const Row& row) {
  return std::ranges::any_of(row.cells, [](const Cell& cell) { return !cell.published.empty(); });
}

// For one machine, the table keeps the paper's layout, with a measured row under each published one.
Grid grid_for_one(const Table& table, const std::string& machine, const ExperimentOutcome& outcome) {
  Grid lines{{"", ""}};
  lines[0].insert(lines[0].end(), table.columns.begin(), table.columns.end());
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    const Row& row = table.rows[r];
    std::vector<Entry> published{row.label, "published"};
    std::vector<Entry> measured{"", "measured on " + machine};
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      published.push_back(published_entry(row.cells[k], row.unit));
      measured.push_back(measured_entry(row.cells[k], row.unit, outcome.cells[r][k]));
    }
    if (has_published(row)) {
      lines.push_back(published);
    } else {
      measured[0] = row.label;
      measured[1] = "measured";
    }
    lines.push_back(measured);
  }
  return lines;
}

// For several machines, the table has a line for each of the paper's cells, and a column for each machine.
Grid grid_for_several(const Table& table, const Outcomes& outcomes, std::size_t experiment) {
  const bool published = std::ranges::any_of(table.rows, has_published);
  Grid lines{{"", ""}};
  if (published) lines[0].emplace_back("Published");
  for (const PaperOutcome& outcome : outcomes) lines[0].emplace_back(name_of(outcome));
  for (std::size_t r = 0; r < table.rows.size(); ++r) {
    const Row& row = table.rows[r];
    std::string label = row.label;
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      if (row.cells[k].published.empty() && row.cells[k].measured.empty()) continue;
      lines.push_back({std::exchange(label, ""), table.columns[k]});
      if (published) lines.back().push_back(published_entry(row.cells[k], row.unit));
      for (const PaperOutcome& outcome : outcomes)
        lines.back().push_back(
            measured_entry(row.cells[k], row.unit, outcome.experiments[experiment].cells[r][k]));
    }
  }
  return lines;
}

Entry entry_of(Verdict verdict) {
  constexpr std::array tones{Tone::Good, Tone::Fair, Tone::Bad, Tone::Open, Tone::Open};
  return {to_string(verdict), tones.at(static_cast<std::size_t>(verdict))};
}

Document::Finding finding_of(const Claim& claim, const Judgement& judgement, const std::string& where) {
  const auto show = [&](double value) { return format_value(value, claim.unit); };
  std::vector<std::string> limits;
  if (claim.at_least) limits.push_back("at least " + show(*claim.at_least));
  if (claim.at_most) limits.push_back("at most " + show(*claim.at_most));
  std::string found;
  if (const auto& measured = judgement.measured) {
    found = fmt::format(
        "; measured {} ({})", show(measured->value),
        measured->bounded ? show(measured->low) + " to " + show(measured->high) : "from a single sample");
    if (judgement.rests_on_one_process) found += ", widened as it rests on one launch";
  }
  return {.verdict = entry_of(judgement.verdict),
          .text = claim.text,
          .evidence =
              fmt::format("Test{}: {} is {}{}.", where, claim.meaning, fmt::join(limits, " and "), found)};
}

std::vector<std::string> lines_of(const PaperOutcome::CasesByRemark& remarks) {
  std::vector<std::string> lines;
  for (const auto& [remark, names] : remarks)
    lines.push_back(fmt::format("{} ({})", fmt::join(names, ", "), remark));
  return lines;
}

void add_remarks(Document& document, const PaperOutcome& outcome, const std::string& where) {
  if (outcome.quick)
    document.paragraph("These are the quick sizes" + where +
                           ", not the paper's. They show that everything runs, and settle no claim.",
                       Tone::Fair);
  if (outcome.gaps.empty()) document.paragraph("Every case" + where + " was verified against serial.");
  document.list("Only verified cases give figures. These gave none" + where + ":", lines_of(outcome.gaps));
  document.list("Noted while measuring" + where + ":", lines_of(outcome.notes));
}

void add_experiment(Document& document, const Reproduction& reproduction, std::size_t index) {
  const auto& [paper, outcomes] = reproduction;
  const Experiment& experiment = paper.experiments[index];
  if (experiment.table)
    document.table(outcomes.size() == 1
                       ? grid_for_one(*experiment.table, outcomes[0].machine, outcomes[0].experiments[index])
                       : grid_for_several(*experiment.table, outcomes, index));
  for (const PaperOutcome& outcome : outcomes) {
    const std::string title = experiment.title + where_is(outcome, outcomes);
    if (experiment.table) add_chart_of(document, *experiment.table, title, outcome.experiments[index]);
    if (!experiment.figure) continue;
    if (outcomes.size() > 1) document.paragraph("Measured" + where_is(outcome, outcomes) + ":");
    add_figure(document, *experiment.figure, title, outcome.experiments[index]);
  }
  for (const std::string& note : experiment.notes) document.paragraph(note);
  Document::Findings findings;
  for (std::size_t k = 0; k < experiment.claims.size(); ++k) {
    const Claim& claim = experiment.claims[k];
    if (!claim.not_run.empty()) {
      findings.push_back(
          {.verdict = entry_of(Verdict::NotRun), .text = claim.text, .evidence = claim.not_run});
      continue;
    }
    for (const PaperOutcome& outcome : outcomes)
      findings.push_back(
          finding_of(claim, outcome.experiments[index].claims[k], where_is(outcome, outcomes)));
  }
  document.findings(findings);
  document.list("Errata:", experiment.errata);
  std::vector<std::string> command{outcomes[0].program, "reproduce",
                                   paper.file.empty() ? experiment.name : paper.file};
  if (std::ranges::all_of(outcomes, &PaperOutcome::quick)) command.emplace_back("--quick");
  document.command(command);
}

Grid tally_grid(const std::vector<Reproduction>& reproductions) {
  Grid grid{{"Paper", "Hold", "In direction", "Reversed", "Undecided", "Not run"}};
  for (const auto& [paper, outcomes] : reproductions) {
    for (const PaperOutcome& outcome : outcomes) {
      grid.push_back({paper.field});
      grid.back()[0].detail = name_of(outcome);
      for (const Verdict verdict : all_verdicts) {
        Entry& entry = grid.back().emplace_back(Entry::of(outcome.count(verdict), ""));
        if (outcome.count(verdict) > 0) entry.tone = entry_of(verdict).tone;
      }
    }
  }
  return grid;
}

// A row for each claim, and a column for each machine.
Grid verdict_grid(const Reproduction& reproduction) {
  Grid grid{{"Claim"}};
  for (const Experiment& experiment : reproduction.paper.experiments) {
    for (const Claim& claim : experiment.claims) grid.push_back({claim.text});
  }
  for (const PaperOutcome& outcome : reproduction.outcomes) {
    grid[0].emplace_back(name_of(outcome));
    std::size_t row = 0;
    for (const ExperimentOutcome& experiment : outcome.experiments) {
      for (const Judgement& judgement : experiment.claims) grid[++row].push_back(entry_of(judgement.verdict));
    }
  }
  return grid;
}

}  // namespace

void add_verdict_summary(Document& document, const std::vector<Reproduction>& reproductions) {
  document.table(tally_grid(reproductions));
  document.heading(2, "The claims");
  for (const Reproduction& reproduction : reproductions) {
    document.heading(3, reproduction.paper.citation);
    document.table(verdict_grid(reproduction));
  }
}

void add_reproduction(Document& document, const Reproduction& reproduction, int level) {
  const auto& [paper, outcomes] = reproduction;
  document.heading(level, paper.citation, paper.field);
  std::vector<std::string> hardware{"Published on: " + paper.hardware};
  for (const PaperOutcome& outcome : outcomes)
    hardware.push_back("Measured on: " + (outcomes.size() > 1 ? outcome.machine + ", " : "") +
                       outcome.hardware);
  document.list("", hardware);
  for (const PaperOutcome& outcome : outcomes) add_remarks(document, outcome, where_is(outcome, outcomes));
  for (std::size_t k = 0; k < paper.experiments.size(); ++k) {
    document.heading(level + 1,
                     fmt::format("{} ({})", paper.experiments[k].title, paper.experiments[k].name));
    add_experiment(document, reproduction, k);
  }
  for (const PaperOutcome& outcome : outcomes) {
    std::vector<std::string> counts;
    for (const Verdict verdict : all_verdicts) {
      if (const int count = outcome.count(verdict); count > 0)
        counts.push_back(fmt::format("{}: {}", to_string(verdict), count));
    }
    if (counts.empty()) return;
    if (&outcome == &outcomes.front()) document.heading(level + 1, "Verdicts");
    document.paragraph(fmt::format("{}{}.", fmt::join(counts, "; "), where_is(outcome, outcomes)));
  }
}

}  // namespace reprise
