// The section of one paper, which sets its tables beside what was measured. claim_pages.cpp adds its claims.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "reports/render/claim_pages.hpp"
#include "reports/render/claim_text.hpp"
#include "reports/render/figures.hpp"
#include "reports/render/report.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Outcomes = std::vector<PaperOutcome>;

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
    if (outcome.rows[r].lacks_program) continue;
    const std::string label = row.label + outcome.rows[r].marks;
    std::vector<Entry> published{label, "published"};
    std::vector<Entry> measured{"", "measured on " + machine};
    for (std::size_t k = 0; k < row.cells.size(); ++k) {
      published.push_back(published_entry(row.cells[k], row.unit));
      measured.push_back(measured_entry(row.cells[k], row.unit, outcome.cells[r][k]));
    }
    if (has_published(row)) {
      lines.push_back(published);
    } else {
      measured[0] = label;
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
    std::set<std::string> marks;
    for (const PaperOutcome& outcome : outcomes) {
      const RowOutcome& own = outcome.experiments[experiment].rows[r];
      if (!own.lacks_program) marks.insert(own.marks);
    }
    if (marks.empty()) continue;
    std::string label = row.label;
    for (const std::string& mark : marks) label += mark;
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

// The table again, with each time replaced by its floor's share of it.
void add_floor_shares(Document& document, const Table& table, const PaperOutcome& outcome,
                      std::size_t experiment, const std::string& where) {
  const auto& shares = outcome.experiments[experiment].shares;
  Table shown{.columns = table.columns};
  ExperimentOutcome values;
  for (std::size_t r = 0; r < shares.size(); ++r) {
    if (std::ranges::none_of(shares[r], [](const FloorShares& one) { return one.measured.has_value(); }))
      continue;
    Row& row = shown.rows.emplace_back(Row{.label = table.rows[r].label, .unit = "%"});
    values.rows.push_back(outcome.experiments[experiment].rows[r]);
    auto& measured = values.cells.emplace_back();
    for (const FloorShares& one : shares[r]) {
      row.cells.push_back({.published = one.published ? format_figure(100 * *one.published) : "",
                           .measured = one.measured ? "a share" : ""});
      measured.push_back(one.measured);
    }
  }
  if (!shown.rows.empty())
    document.table(
        grid_for_one(shown, outcome.machine, values),
        "Each machine's floor as a share of its own time" + where + "; 100% is the most that it allows");
}

std::vector<std::string> lines_of(const PaperOutcome::CasesByRemark& remarks) {
  std::vector<std::string> lines;
  for (const auto& [remark, names] : remarks)
    lines.push_back(fmt::format("{} ({})", fmt::join(names, ", "), remark));
  return lines;
}

void add_remarks(Document& document, const PaperOutcome& outcome, const std::string& where) {
  if (outcome.gaps.empty()) document.paragraph("Every case" + where + " was verified against serial.");
  document.list("Only verified cases give figures. These gave none" + where + ":", lines_of(outcome.gaps));
  document.list("Noted while measuring" + where + ":", lines_of(outcome.notes));
}

void add_background(Document& document, const Reproduction& reproduction, int level) {
  const auto& [paper, outcomes] = reproduction;
  document.heading({.level = level, .text = "The hardware, and notes on the run", .folded = true});
  std::vector<std::string> hardware{"Published on: " + paper.hardware};
  for (const PaperOutcome& outcome : outcomes)
    hardware.push_back("Measured on: " + (outcomes.size() > 1 ? outcome.machine + ", " : "") +
                       outcome.hardware);
  document.list("", hardware);
  std::vector<std::string> sources;
  sources.reserve(paper.data_sheets.size());
  for (const DataSheet& sheet : paper.data_sheets) sources.push_back(sheet.source);
  document.list(
      "A floor is the least time that a machine's bandwidth and arithmetic allow. This machine's are "
      "measured, "
      "and the paper's are these peak rates:",
      sources);
  for (const PaperOutcome& outcome : outcomes) add_remarks(document, outcome, where_is(outcome, outcomes));
}

void add_experiment(Document& document, const Reproduction& reproduction, std::size_t number,
                    std::size_t index) {
  const auto& [paper, outcomes] = reproduction;
  const Experiment& experiment = paper.experiments[index];
  for (const std::string& note : experiment.notes) document.paragraph(note);
  if (experiment.table)
    document.table(outcomes.size() == 1
                       ? grid_for_one(*experiment.table, outcomes[0].machine, outcomes[0].experiments[index])
                       : grid_for_several(*experiment.table, outcomes, index));
  std::vector<std::string> departures;
  for (const std::string& name : experiment.departures) {
    for (const PaperOutcome& outcome : outcomes) {
      const Departure& departure = paper.departures.at(name);
      if (!outcome.departures.contains(name)) continue;
      const bool is_of_one = outcomes.size() > 1 && !departure.unless.empty();
      departures.push_back((is_of_one ? outcome.machine + ": " : "") + departure.text);
      if (!is_of_one) break;
    }
  }
  document.list("Where this departs from the paper:", departures);
  for (const PaperOutcome& outcome : outcomes) {
    const std::string title = experiment.title + where_is(outcome, outcomes);
    if (experiment.table) {
      add_floor_shares(document, *experiment.table, outcome, index, where_is(outcome, outcomes));
      add_chart_of(document, *experiment.table, title, outcome.experiments[index]);
    }
    if (!experiment.figure) continue;
    if (outcomes.size() > 1) document.paragraph("Measured" + where_is(outcome, outcomes) + ":");
    add_figure(document, *experiment.figure, title, outcome.experiments[index]);
  }
  add_evidence(document, reproduction, number, index);
  document.list("Errata:", experiment.errata);
  std::vector<std::string> command{
      outcomes[0].program, "reproduce",
      paper.file.empty() ? experiment.name : Path(paper.file).filename().string()};
  if (std::ranges::all_of(outcomes, &PaperOutcome::quick)) command.emplace_back("--quick");
  document.command(command);
}

}  // namespace

void add_reproduction(Document& document, const Reproduction& reproduction, std::size_t number, int level) {
  const auto& [paper, outcomes] = reproduction;
  document.heading({.level = level, .text = paper.citation, .label = paper.name});
  if (!paper.subject.empty()) document.paragraph(paper.subject);
  std::vector<std::string> terms;
  terms.reserve(paper.terms.size());
  for (const auto& [term, meaning] : paper.terms) terms.push_back(fmt::format("{}: {}", term, meaning));
  document.list("", terms);
  for (const PaperOutcome& outcome : outcomes) {
    if (outcome.quick) document.paragraph(quick_notice(paper, where_is(outcome, outcomes)));
  }
  const bool has_verdicts = add_claims(document, reproduction, number);
  for (std::size_t k = 0; k < paper.experiments.size(); ++k) {
    document.heading({.level = level + 1,
                      .text = fmt::format("{} ({})", paper.experiments[k].title, paper.experiments[k].name),
                      .anchor = experiment_anchor(number, k),
                      .folded = has_verdicts || paper.experiments.size() > 3});
    add_experiment(document, reproduction, number, k);
  }
  add_background(document, reproduction, level + 1);
}

}  // namespace reprise
