#include "reports/render/report.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "harness/results/sweeps.hpp"
#include "reports/render/case_tables.hpp"
#include "reports/render/overview.hpp"

namespace reprise {
namespace {

// Beside verdicts, a green mark would read as an answer to their question, so right answers then get none.
void add_correctness(Document& document, const Machine& machine, bool beside_verdicts) {
  const auto count = [&](Status status) { return std::ranges::count(machine.cases, status, &Case::status); };
  std::vector<std::string> failures;
  for (const Case& one : machine.cases) {
    if (one.failed())
      failures.push_back(
          fmt::format("{} is {}: {}", describe_case(one.key), to_string(one.status), one.reason));
  }
  std::string answer =
      failures.empty()
          ? fmt::format("All {} cases that ran computed the right answer.", count(Status::Passed))
          : fmt::format("{} of {} cases failed.", failures.size(), failures.size() + count(Status::Passed));
  if (failures.empty() && count(Status::Passed) == 0) answer = "No case ran.";
  if (failures.empty() && count(Status::Passed) == 1)
    answer = "The one case that ran computed the right answer.";
  if (count(Status::Skipped) > 0) answer += fmt::format(" {} could not run.", count(Status::Skipped));
  if (!machine.contradictions.empty()) document.paragraph(machine.warning(), Tone::Bad);
  Tone tone = beside_verdicts ? Tone::None : Tone::Good;
  if (!failures.empty() || count(Status::Passed) == 0) tone = failures.empty() ? Tone::Open : Tone::Bad;
  document.paragraph(fmt::format("{} ({}): {}", machine.name, machine.hardware, answer), tone);
  document.list("", failures);
  std::set<std::string> looser;
  for (const Case& one : machine.cases) {
    if (one.status == Status::Passed && one.scrutiny() != Scrutiny::Full)
      looser.insert(fmt::format("{} {}{}", one.key.workload, one.key.variant, one.marks()));
  }
  if (!looser.empty())
    document.paragraph(
        fmt::format("These programs were not held to all of serial's answer: {}.", fmt::join(looser, "; ")),
        Tone::Open);
  for (const Machine::Source& source : machine.sources) {
    if (source.is_unfinished)
      document.paragraph(
          fmt::format("The run of {} did not finish, so cases are missing. --resume finishes it.",
                      source.file.filename().string()),
          Tone::Open);
  }
}

void add_record(Document& document, const Machine& machine) {
  document.heading(3, "The record of " + machine.name);
  for (const Machine::Source& source : machine.sources) {
    document.paragraph(
        fmt::format("{} is from reprise {} at commit {:.10}{}{}, by:", source.file.filename().string(),
                    source.build.version.value_or("unknown"), source.build.commit.value_or("unknown"),
                    source.build.dirty ? ", modified" : "", source.started ? ", on " + *source.started : ""));
    document.command(source.command);
  }
  Grid facts;
  for (const auto& line : machine_facts(machine.record)) facts.emplace_back(line.begin(), line.end());
  document.table(facts, "The machine");
  Grid cases{{"Case", "Status", "Total time", "GPU energy, J", "CPU energy, J", "Notes"}};
  const Sweeps sweeps(machine.cases);
  for (const Case& one : machine.cases) {
    const bool passed = one.status == Status::Passed;
    const auto joules = [&](const std::optional<double>& value) {
      return Entry::of(value, "", passed ? "not measured" : "");
    };
    std::string notes = one.reason;
    for (const std::string& note : one.notes) notes += (notes.empty() ? "" : "; ") + note;
    std::string name = describe_case(one.key);
    if (sweeps.sweeps_threads(one.key)) name += fmt::format(" threads={}", one.key.threads);
    for (const auto& [input, file] : one.key.inputs) name += fmt::format(" {}={}", input, file.file);
    if (const auto& counters = one.counters; counters && counters->commit != machine.sources[0].build.commit)
      notes +=
          fmt::format("{}its counters are from commit {:.10}", notes.empty() ? "" : "; ", counters->commit);
    if (const auto& program = one.program) {
      name += one.marks();
      notes += fmt::format("{}the program of {}, version {}, digest {}", notes.empty() ? "" : "; ",
                           program->manifest, program->version.empty() ? "unknown" : program->version,
                           program->digest);
    }
    cases.push_back(
        {name, Entry(to_string(one.status), passed ? Tone::Good : (one.failed() ? Tone::Bad : Tone::Open)),
         passed ? Entry::of(one.total) : Entry(), joules(one.energy.value_or(Energy{}).gpu_j),
         joules(one.energy.value_or(Energy{}).cpu_j), notes});
  }
  document.table(cases, "Every case");
}

}  // namespace

Document report_on(const std::vector<Machine>& machines, const std::vector<Reproduction>& reproductions,
                   const Catalogue& catalogue, const ComparisonSettings& settings,
                   const std::optional<History>& history) {
  const bool has_papers = !reproductions.empty();
  Document document;
  document.heading(1, has_papers ? "What became of the papers' claims?" : "Measured by reprise");
  for (const Machine& machine : machines) add_correctness(document, machine, has_papers);
  add_overview(document, reproductions);
  if (history) {
    document.heading(2, "History");
    add_history(document, *history, 3);
  }
  if (machines.size() > 1) {
    document.heading({.level = 2, .text = "The machines compared", .folded = has_papers});
    add_comparison(document, compare_machines(machines, catalogue, settings), 3);
  }
  for (std::size_t k = 0; k < reproductions.size(); ++k) add_reproduction(document, reproductions[k], k, 2);
  add_ladders(document, machines, catalogue, has_papers);
  add_rooflines(document, machines, catalogue, has_papers);
  add_sustained_runs(document, machines);
  document.heading(
      {.level = 2, .text = "Machines, builds and cases", .label = "Machines", .folded = has_papers});
  for (const Machine& machine : machines) add_record(document, machine);
  return document;
}

Document report_on_history(const History& history) {
  Document document;
  document.heading(1, "The history of one machine");
  add_history(document, history, 2);
  return document;
}

}  // namespace reprise
