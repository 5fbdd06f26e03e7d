#include "reports/report.hpp"

#include <fmt/format.h>

#include "reports/case_tables.hpp"
#include "reports/ladders.hpp"

namespace reprise {
namespace {

// A result from before a parameter existed lacks it.
bool is_case_of(const CaseRecipe& recipe, const Parameters& complete, const Case& one) {
  const auto& own = one.key.parameters.values;
  return one.key.workload == recipe.workload && one.key.variant == recipe.variant && one.key.inputs.empty() &&
         std::ranges::all_of(recipe.parameters.values,
                             [&](const auto& parameter) { return own.contains(parameter.first); }) &&
         std::ranges::all_of(
             own, [&](const auto& parameter) { return std::ranges::count(complete.values, parameter) > 0; });
}

std::ptrdiff_t cases_found(const Paper& paper, const Witness& witness) {
  return std::ranges::count_if(paper.recipes(witness.quick), [&](const CaseRecipe& recipe) {
    return witness.find_case(recipe) != nullptr;
  });
}

struct Standing {
  Paper paper;
  std::vector<Witness> witnesses;
};

// A few cases that happen to be a paper's are not a run of its experiment.
std::vector<Standing> standings_of(const std::vector<Machine>& machines, std::vector<Paper> papers,
                                   const Catalogue& catalogue) {
  std::vector<Standing> standings;
  for (Paper& paper : papers) {
    std::vector<Witness> witnesses;
    witnesses.reserve(machines.size());
    for (const Machine& machine : machines) witnesses.push_back(witness_of(machine, paper, catalogue));
    const auto has_run = [&](const Witness& witness, const Experiment& experiment) {
      Paper part = paper;
      part.experiments = {experiment};
      return 2 * cases_found(part, witness) > std::ssize(part.recipes(witness.quick));
    };
    std::erase_if(witnesses, [&](const Witness& witness) {
      return std::ranges::none_of(paper.experiments,
                                  [&](const Experiment& one) { return has_run(witness, one); });
    });
    std::vector<Experiment> kept;
    std::ranges::copy_if(paper.experiments, std::back_inserter(kept), [&](const Experiment& experiment) {
      return std::ranges::any_of(witnesses, [&](const Witness& witness) {
        return has_run(witness, experiment) ||
               (!experiment.claims.empty() && !experiment.table && !experiment.figure);
      });
    });
    paper.experiments = std::move(kept);
    if (!witnesses.empty()) standings.push_back({std::move(paper), std::move(witnesses)});
  }
  return standings;
}

void add_rightness(Document& document, const Machine& machine) {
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
}

void add_record(Document& document, const Machine& machine) {
  document.heading(3, "The record of " + machine.name);
  for (const Machine::Source& source : machine.sources) {
    const auto fact = [&](const char* key) {
      return source.build.contains(key) && source.build[key].is_string()
                 ? source.build[key].get<std::string>()
                 : "unknown";
    };
    document.paragraph(fmt::format(
        "{} is from reprise {} at commit {:.10}{}, by:", source.file.filename().string(), fact("version"),
        fact("commit"), source.build.contains("dirty") && source.build["dirty"] == true ? ", modified" : ""));
    document.command(source.command);
  }
  Grid facts;
  for (const auto& line : machine_facts(machine.record)) facts.emplace_back(line.begin(), line.end());
  document.table(facts, "The machine");
  Grid cases{{"Case", "Status", "Total time", "GPU energy, J", "CPU energy, J", "Notes"}};
  for (const Case& one : machine.cases) {
    const bool passed = one.status == Status::Passed;
    const auto joules = [&](const std::optional<double>& value) {
      return value ? Entry::of(*value, "") : Entry(passed ? "not measured" : "");
    };
    std::string notes = one.reason;
    for (const std::string& note : one.notes) notes += (notes.empty() ? "" : "; ") + note;
    std::string name = describe_case(one.key);
    for (const auto& [input, file] : one.key.inputs) name += fmt::format(" {}={}", input, file.file);
    cases.push_back(
        {name, Entry(to_string(one.status), passed ? Tone::Good : (one.failed() ? Tone::Bad : Tone::Open)),
         passed ? Entry::of(one.total) : Entry(), joules(one.energy.value_or(Energy{}).gpu_j),
         joules(one.energy.value_or(Energy{}).cpu_j), notes});
  }
  document.table(cases, "Every case");
}

}  // namespace

Witness witness_of(const Machine& machine, const Paper& paper, const Catalogue& catalogue) {
  const CaseFinder find_case = [&machine, catalogue](const CaseRecipe& recipe) -> const Case* {
    const Parameters complete = catalogue.with_defaults({recipe.workload, recipe.variant, recipe.parameters});
    const auto found = std::ranges::find_if(
        machine.cases, [&](const Case& one) { return is_case_of(recipe, complete, one); });
    return found != machine.cases.end() ? &*found : nullptr;
  };
  const Witness full{machine.name, machine.hardware, find_case, false, machine.program(), true};
  Witness quick = full;
  quick.quick = true;
  return cases_found(paper, quick) > cases_found(paper, full) ? quick : full;
}

Document report_on(const std::vector<Machine>& machines, std::vector<Paper> papers,
                   const Catalogue& catalogue, const ComparisonSettings& settings) {
  const std::vector<Standing> standings = standings_of(machines, std::move(papers), catalogue);
  Document document;
  document.heading(1, standings.empty() ? "Measured by reprise" : "Do the papers still hold?");
  for (const Machine& machine : machines) add_rightness(document, machine);
  if (!standings.empty()) {
    Grid tallies;
    for (const auto& [paper, witnesses] : standings) add_tallies(tallies, paper, witnesses);
    document.table(tallies);
    document.heading(2, "The claims");
    for (const auto& [paper, witnesses] : standings) {
      document.heading(3, paper.citation);
      document.table(verdict_grid(paper, witnesses));
    }
  }
  if (machines.size() > 1) {
    document.heading(2, "The machines compared");
    add_comparison(document, compare_machines(machines, catalogue, settings), 3);
  }
  for (const auto& [paper, witnesses] : standings) add_reproduction(document, paper, witnesses, 2);
  add_ladders(document, machines, catalogue);
  add_sustained_runs(document, machines);
  document.heading(2, "Machines, builds and cases");
  for (const Machine& machine : machines) add_record(document, machine);
  return document;
}

}  // namespace reprise
