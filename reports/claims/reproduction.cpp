#include "reports/claims/reproduction.hpp"

#include <algorithm>
#include <cmath>

#include "harness/results/stored_names.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// Interpolates linearly between the order statistics, as NumPy does by default.
std::array<double, 5> quartiles(std::vector<double> samples) {
  std::ranges::sort(samples);
  std::array<double, 5> values{};
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t quarters = k * (samples.size() - 1);
    values[k] =
        std::lerp(samples[quarters / 4], samples[(quarters + 3) / 4], static_cast<double>(quarters % 4) / 4);
  }
  return values;
}

// The result is empty if the case lacks the time or the series.
std::optional<FigureData> figure_data(const Case& passed, const Reference& source, Figure::Kind kind) {
  if (kind == Figure::Kind::Boxes) {
    const auto timing = passed.clock() == Clock::Warm ? passed.time_of(source.quantities) : std::nullopt;
    if (!timing) return std::nullopt;
    return Quartiles{.samples = timing->samples.size(), .seconds = quartiles(timing->samples)};
  }
  if (const auto series = find_series(passed, source.quantities.front())) return *series;
  SweepTimes sweep{.series = source.quantities.front()};
  for (const StageTiming& stage : passed.stages) {
    if (!stage.sweep_point || stage.sweep_point->series != sweep.series) continue;
    sweep.x.push_back(stage.sweep_point->x);
    sweep.seconds.push_back(stage.timing.median);
  }
  if (sweep.x.empty()) return std::nullopt;
  return sweep;
}

std::vector<FigureData> evaluate_figure(const Figure& figure, const Paper& paper, const Evidence& evidence) {
  std::vector<FigureData> items;
  for (const Figure::Item& item : figure.items) {
    const Case* one = evidence.find_case(paper.recipe(item.source, evidence.quick));
    if (one == nullptr || one->status != Status::Passed) {
      items.emplace_back();
    } else if (auto data = figure_data(*one, item.source, figure.kind)) {
      items.push_back(std::move(*data));
    } else if (evidence.may_lack_quantities) {
      break;
    } else {
      throw InputError(to_string(item.source) + " is no " +
                       (figure.kind == Figure::Kind::Boxes ? "time" : "series") +
                       " of that case; its result is kept, so mend the paper and use --resume");
    }
  }
  return items;
}

bool has_published_time(const Row& row) {
  return row.unit.ends_with('s') &&
         std::ranges::any_of(row.cells, [](const Cell& cell) { return !cell.published.empty(); });
}

RowOutcome programs_of(const Row& row, const Paper& paper, const Evidence& evidence) {
  RowOutcome outcome;
  for (const Cell& cell : row.cells) {
    for (const Reference& reference :
         cell.measured.empty() ? std::vector<Reference>() : references_in(cell.measured)) {
      const CaseRecipe recipe = paper.recipe(reference, evidence.quick);
      const Case* const one = evidence.find_case(recipe);
      if (one == nullptr && recipe.is_program) outcome.lacks_program = true;
      if (one != nullptr && !one->is_like_for_like()) outcome.marks = one->marks();
    }
  }
  return outcome;
}

ExperimentOutcome evaluate_experiment(const Experiment& experiment, const Paper& paper,
                                      const Evidence& evidence, const MachineRecord& machine) {
  ExperimentOutcome outcome;
  const Lookup lookup = lookup_in(paper, evidence);
  const Table table = experiment.table.value_or(Table{});
  // The published times are for the paper's sizes, so the work of the quick ones says nothing of them.
  const bool has_shares =
      !evidence.quick && !paper.data_sheets.empty() && std::ranges::any_of(table.rows, has_published_time);
  for (const Row& row : table.rows) {
    outcome.rows.push_back(programs_of(row, paper, evidence));
    auto& values = outcome.cells.emplace_back();
    for (const Cell& cell : row.cells)
      values.push_back(cell.measured.empty() ? std::nullopt : evaluate(cell.measured, lookup));
    if (!has_shares) continue;
    auto& shares = outcome.shares.emplace_back();
    for (const Cell& cell : row.cells)
      shares.push_back(floor_shares(cell, row.unit, paper, evidence, machine));
  }
  if (experiment.figure) outcome.figure = evaluate_figure(*experiment.figure, paper, evidence);
  for (const Claim& claim : experiment.claims) outcome.claims.push_back(judge(claim, paper, evidence));
  return outcome;
}

// The case must have every parameter that the recipe gives, and defaults for its others. It may lack one of
// those others, as a result does that is older than the parameter. It may also lack one whose value
// `otherwise` repeats.
bool is_case_of(const CaseRecipe& recipe, const Parameters& complete, const Case& one) {
  const auto& own = one.key.parameters.values;
  return one.key.workload == recipe.workload && one.key.variant == recipe.variant && one.key.inputs.empty() &&
         std::ranges::all_of(recipe.parameters.values,
                             [&](const auto& parameter) {
                               return own.contains(parameter.first) ||
                                      std::ranges::count(recipe.otherwise.values, parameter) > 0;
                             }) &&
         std::ranges::all_of(
             own, [&](const auto& parameter) { return std::ranges::count(complete.values, parameter) > 0; });
}

// Of cases that differ only in their threads, this takes the nearest to the paper's number, or else the most.
const Case* find_in(const Machine& machine, const CaseRecipe& recipe, const Catalogue& catalogue) {
  const Parameters complete = catalogue.with_defaults(
      {.workload = recipe.workload, .variant = recipe.variant, .parameters = recipe.parameters});
  const auto distance = [&](const Case& one) {
    return recipe.threads > 0 ? std::abs(one.key.threads - recipe.threads) : -one.key.threads;
  };
  const Case* found = nullptr;
  for (const Case& one : machine.cases) {
    if (!is_case_of(recipe, complete, one) || (recipe.exact_threads && distance(one) > 0)) continue;
    if (found == nullptr || distance(one) < distance(*found)) found = &one;
  }
  if (found != nullptr || recipe.otherwise.values.empty()) return found;
  CaseRecipe stand_in = recipe;
  stand_in.otherwise = {};
  for (const auto& [name, value] : recipe.otherwise.values) stand_in.parameters.values[name] = value;
  return find_in(machine, stand_in, catalogue);
}

std::ptrdiff_t cases_found(const Paper& paper, const Evidence& evidence) {
  return std::ranges::count_if(paper.recipes(evidence.quick), [&](const CaseRecipe& recipe) {
    return evidence.find_case(recipe) != nullptr;
  });
}

Evidence evidence_of(const Machine& machine, const Paper& paper, const Catalogue& catalogue) {
  const CaseFinder find_case = [&machine, &catalogue](const CaseRecipe& recipe) {
    return find_in(machine, recipe, catalogue);
  };
  const Evidence full{.find_case = find_case, .quick = false, .may_lack_quantities = true};
  const Evidence quick{.find_case = find_case, .quick = true, .may_lack_quantities = true};
  return cases_found(paper, quick) > cases_found(paper, full) ? quick : full;
}

// A few cases may match a paper's by chance, so an experiment counts as run only if over half of its variants
// are there.
bool has_run(const Experiment& experiment, const Paper& paper, const Evidence& evidence) {
  std::set<std::pair<std::string, std::string>> wanted;
  std::set<std::pair<std::string, std::string>> found;
  for (const CaseRecipe& recipe : paper.main_recipes(experiment, evidence.quick)) {
    if (recipe.is_program) continue;
    wanted.emplace(recipe.workload, recipe.variant);
    if (evidence.find_case(recipe) != nullptr) found.emplace(recipe.workload, recipe.variant);
  }
  return 2 * found.size() > wanted.size();
}

// A departure that is told by a missing quantity applies only if the case that lacks it has run.
bool applies(const Departure& departure, const Paper& paper, Evidence evidence) {
  if (departure.unless.empty()) return true;
  evidence.may_lack_quantities = true;
  return !evaluate(departure.unless, lookup_in(paper, evidence)) &&
         std::ranges::all_of(references_in(departure.unless), [&](const Reference& reference) {
           const Case* one = evidence.find_case(paper.recipe(reference, evidence.quick));
           return one != nullptr && one->status == Status::Passed;
         });
}

}  // namespace

std::vector<Reproduction::Judged> Reproduction::judged(const PaperOutcome& outcome) const {
  std::vector<Judged> all;
  for (std::size_t e = 0; e < paper.experiments.size() && !outcome.quick; ++e) {
    const std::vector<Claim>& claims = paper.experiments[e].claims;
    for (std::size_t k = 0; k < claims.size(); ++k)
      all.push_back({.claim = claims[k], .judgement = outcome.experiments[e].claims[k], .experiment = e});
  }
  return all;
}

PaperOutcome evaluate_paper(const Paper& paper, const Machine& machine, const Evidence& evidence) {
  PaperOutcome outcome{.machine = machine.name,
                       .hardware = machine.hardware,
                       .program = machine.program(),
                       .quick = evidence.quick};
  for (const CaseRecipe& recipe : paper.recipes(evidence.quick)) {
    const Case* one = evidence.find_case(recipe);
    const std::string name = recipe.workload + " " + recipe.variant;
    if (one == nullptr && (recipe.exact_threads || recipe.is_program)) continue;
    if (one == nullptr || one->status != Status::Passed) {
      outcome.gaps[one != nullptr ? to_string(one->status) + ": " + one->reason : "not in the result"].insert(
          name);
    } else {
      for (const std::string& note : one->notes) outcome.notes[note].insert(name);
    }
  }
  for (const auto& [name, departure] : paper.departures) {
    if (applies(departure, paper, evidence)) outcome.departures.insert(name);
  }
  for (const Experiment& experiment : paper.experiments)
    outcome.experiments.push_back(evaluate_experiment(experiment, paper, evidence, machine.record));
  return outcome;
}

std::vector<Reproduction> find_reproductions(const std::vector<Machine>& machines, std::vector<Paper> papers,
                                             const Catalogue& catalogue) {
  std::vector<Reproduction> reproductions;
  for (Paper& paper : papers) {
    std::vector<std::pair<const Machine*, Evidence>> runs;
    for (const Machine& machine : machines) {
      const Evidence evidence = evidence_of(machine, paper, catalogue);
      if (std::ranges::any_of(paper.experiments,
                              [&](const Experiment& one) { return has_run(one, paper, evidence); }))
        runs.emplace_back(&machine, evidence);
    }
    if (runs.empty()) continue;
    std::erase_if(paper.experiments, [&](const Experiment& experiment) {
      const bool has_only_claims = !experiment.claims.empty() && !experiment.table && !experiment.figure;
      return !has_only_claims && std::ranges::none_of(runs, [&](const auto& run) {
        return has_run(experiment, paper, run.second);
      });
    });
    Reproduction& reproduction = reproductions.emplace_back(Reproduction{.paper = std::move(paper)});
    for (const auto& [machine, evidence] : runs)
      reproduction.outcomes.push_back(evaluate_paper(reproduction.paper, *machine, evidence));
  }
  return reproductions;
}

}  // namespace reprise
