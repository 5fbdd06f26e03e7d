#include "reports/render/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reports/render/case_tables.hpp"

namespace reprise {
namespace {

void add_correctness(Document& document, const Machine& machine) {
  const auto count = [&](Status status) { return std::ranges::count(machine.cases, status, &Case::status); };
  std::vector<std::string> failures;
  for (const Case& one : machine.cases) {
    if (one.failed())
      failures.push_back(
          fmt::format("{} is {}: {}", describe_case(one.key), to_string(one.status), one.reason));
  }
  std::string answer =
      failures.empty()
          ? fmt::format("All {} cases that ran were right.", count(Status::Passed))
          : fmt::format("{} of {} cases failed.", failures.size(), failures.size() + count(Status::Passed));
  if (failures.empty() && count(Status::Passed) == 0) answer = "No case ran.";
  if (count(Status::Skipped) > 0) answer += fmt::format(" {} could not run.", count(Status::Skipped));
  document.paragraph(fmt::format("{} ({}): {}", machine.name, machine.hardware, answer),
                     !failures.empty() ? Tone::Bad : (count(Status::Passed) > 0 ? Tone::Good : Tone::Open));
  document.list("", failures);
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
  for (const Case& one : machine.cases) {
    const bool passed = one.status == Status::Passed;
    const auto joules = [&](const std::optional<double>& value) {
      return Entry::of(value, "", passed ? "not measured" : "");
    };
    std::string notes = one.reason;
    for (const std::string& note : one.notes) notes += (notes.empty() ? "" : "; ") + note;
    std::string name = describe_case(one.key) + swept_threads(one.key, machine.cases);
    for (const auto& [input, file] : one.key.inputs) name += fmt::format(" {}={}", input, file.file);
    cases.push_back(
        {name, Entry(to_string(one.status), passed ? Tone::Good : (one.failed() ? Tone::Bad : Tone::Open)),
         passed ? Entry::of(one.total) : Entry(), joules(one.energy.value_or(Energy{}).gpu_j),
         joules(one.energy.value_or(Energy{}).cpu_j), notes});
  }
  document.table(cases, "Every case");
}

}  // namespace

Document report_on(const std::vector<Machine>& machines, std::vector<Paper> papers,
                   const Catalogue& catalogue, const ComparisonSettings& settings) {
  const std::vector<Reproduction> reproductions = find_reproductions(machines, std::move(papers), catalogue);
  Document document;
  document.heading(1, reproductions.empty() ? "Measured by reprise" : "Do the papers still hold?");
  for (const Machine& machine : machines) add_correctness(document, machine);
  if (!reproductions.empty()) add_verdict_summary(document, reproductions);
  if (machines.size() > 1) {
    document.heading(2, "The machines compared");
    add_comparison(document, compare_machines(machines, catalogue, settings), 3);
  }
  for (const Reproduction& reproduction : reproductions) add_reproduction(document, reproduction, 2);
  add_ladders(document, machines, catalogue);
  add_sustained_runs(document, machines);
  document.heading(2, "Machines, builds and cases");
  for (const Machine& machine : machines) add_record(document, machine);
  return document;
}

}  // namespace reprise
