// The section that compares machines.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/common/short_names.hpp"
#include "reports/render/report.hpp"

namespace reprise {
namespace {

Grid with_a_column_each(std::vector<Entry> head, const Comparison& comparison) {
  for (const ComparedMachine& machine : comparison.machines) head.emplace_back(machine.name);
  return {head};
}

Entry with_margin(std::optional<double> value, double margin, const char* unit, const char* otherwise) {
  if (!value) return otherwise;
  return Entry::of({.value = *value, .low = *value / std::exp(margin), .high = *value * std::exp(margin)},
                   unit);
}

std::string parts_of(const MachineScore& score) {
  std::multimap<double, std::string, std::greater<>> parts;
  for (std::size_t k = 0; k < score.shares.size(); ++k) {
    if (score.shares[k] >= 0.05) parts.emplace(score.shares[k], describe(static_cast<NodeLimit>(k)));
  }
  std::string text;
  for (const auto& [share, part] : parts)
    text += fmt::format("{}{} {:.0f}%", text.empty() ? "" : ", ", part, 100 * share);
  return text;
}

std::string basis_of(const Scores& scores) {
  const auto counted = std::ranges::count(scores.problems, true, &ProblemTimes::counts);
  const auto by_rate = std::ranges::count_if(
      scores.problems, [](const ProblemTimes& one) { return one.counts && one.is_by_rate; });
  std::string text =
      "A score is in jobs a second, and higher is better. It is the weighted geometric mean over the fields.";
  text += by_rate == counted ? " Every problem counts by the sustained rate of a whole node."
          : by_rate == 0
              ? " Every problem counts by the best verified time of one job, because not every machine has a "
                "sustained rate for it."
              : fmt::format(
                    " Of its {} problems, it takes the sustained rate of a whole node for {}. For the rest "
                    "it takes the best verified time of one job, because not every machine has such a rate.",
                    counted, by_rate);
  if (counted < std::ssize(scores.problems))
    text += fmt::format(" Problems that only a few of the machines ran do not count: there are {}.",
                        std::ssize(scores.problems) - counted);
  return text;
}

void add_scores(Document& document, const Comparison& comparison) {
  Grid grid{{"Machine", "Hardware", "Score", "Against the first", "What dominates it", "Failed cases"}};
  Chart chart{.kind = "bars", .title = "Score", .axis = "jobs a second"};
  std::vector<std::string> notes;
  for (std::size_t k = 0; k < comparison.machines.size(); ++k) {
    const ComparedMachine& machine = comparison.machines[k];
    const MachineScore& score = comparison.scores.machines[k];
    grid.push_back(
        {machine.name, machine.hardware, with_margin(score.score, score.margin, "", "none"),
         with_margin(score.relative,
                     k > 0 ? std::hypot(score.margin, comparison.scores.machines[0].margin) : 0, "x", ""),
         parts_of(score),
         Entry(std::to_string(score.failed_cases), score.failed_cases == 0 ? Tone::None : Tone::Bad)});
    if (score.score)
      chart.points.push_back({.group = machine.name, .series = "Score", .value = *score.score});
    if (!score.lacks.empty()) {
      notes.push_back(
          fmt::format("{} has no score, as it lacks a verified time for {} of the problems, such as {}. Run "
                      "the same command everywhere, or give that workload a weight of 0.",
                      machine.name, score.lacks.size(), score.lacks[0]));
    }
    for (const std::string& reason : score.distrust)
      notes.push_back(fmt::format("{} has no score, as {}.", machine.name, reason));
    for (const std::string& processor : machine.noisy_processors)
      notes.push_back(
          fmt::format("The {} times of {} scatter widely, as on shared hardware, so the intervals of its "
                      "single jobs are widened.",
                      processor, machine.name));
  }
  document.table(grid);
  document.paragraph(basis_of(comparison.scores));
  document.list("", notes);
  document.chart(chart);
}

void add_best_times(Document& document, const Comparison& comparison, const ShortNames& names) {
  Grid fields = with_a_column_each({"Field", "Weight"}, comparison);
  for (const FieldTimes& field : comparison.scores.fields) {
    fields.push_back({field.field, Entry::of(field.weight, "")});
    for (const auto& seconds : field.seconds) fields.back().push_back(Entry::of(seconds, "s", "incomplete"));
  }
  document.paragraph(
      "A field's time for a job is the geometric mean over its problems. The best times of single jobs "
      "follow it.");
  document.table(fields);
  Grid problems = with_a_column_each({"Problem"}, comparison);
  for (const ProblemTimes& problem : comparison.scores.problems) {
    problems.push_back({names.of(problem.workload, "", problem.parameters)});
    for (const auto& best : problem.best) {
      Entry& entry = problems.back().emplace_back(best ? Entry::of(best->seconds, "s") : Entry("none"));
      if (best) entry.text += ", " + best->variant;
    }
  }
  document.table(problems);
}

const char* energy_counters_of(const Economy& economy) {
  if (economy.gpu_j) return economy.cpu_j ? "GPU and CPU" : "GPU only";
  return economy.cpu_j ? "CPU only" : "";
}

Grid economy_table(const Comparison& comparison, const ShortNames& names, bool of_comparable) {
  Grid grid{
      {"Problem", "Machine", "Variant", "Jobs an hour", "Of", "Limit", "Wh for 1000 jobs", "Energy of"}};
  if (const auto& currency = comparison.scores.currency) grid[0].emplace_back(*currency + " for 1000 jobs");
  for (const ProblemTimes& problem : comparison.scores.problems) {
    for (std::size_t k = 0; k < problem.best.size(); ++k) {
      const auto& best = problem.best[k];
      if (!best || best->economy.is_comparable != of_comparable) continue;
      const Economy& economy = best->economy;
      const std::optional<SustainedRun>& node = economy.node;
      grid.push_back({names.of(problem.workload, "", problem.parameters), comparison.machines[k].name,
                      economy.variant, Entry::of(economy.jobs_per_hour, ""),
                      node ? "the node, " + describe(node->method) : "one stream",
                      node && node->limit ? describe(*node->limit) : "",
                      Entry::of(economy.wh_per_thousand, "", "not measured"), energy_counters_of(economy)});
      if (const auto& cost = economy.cost_per_thousand) {
        Entry& entry = grid.back().emplace_back(Entry::of(cost->total, ""));
        if (!cost->includes_power) entry.text += ", without power";
      }
    }
  }
  return grid;
}

void add_economy(Document& document, const Comparison& comparison, const ShortNames& names) {
  document.table(economy_table(comparison, names, /*of_comparable=*/true));
  const Grid others = economy_table(comparison, names, /*of_comparable=*/false);
  if (others.size() == 1) return;
  document.paragraph(
      "The figures below were measured in another way, and are not comparable with those above. Run these "
      "machines again, with the same release and --sustain.",
      Tone::Fair);
  document.table(others);
}

}  // namespace

void add_comparison(Document& document, const Comparison& comparison, int level) {
  if (comparison.cases.empty())
    document.paragraph("No case did the same work on two machines. Run the same command on each.");
  // Runs on the same hardware are mostly compared to find a change, and not to choose between them.
  const bool changes_first =
      std::ranges::count(comparison.machines, comparison.machines[0].hardware, &ComparedMachine::hardware) ==
      std::ssize(comparison.machines);
  if (changes_first) {
    add_changes(document, comparison, level);
    document.heading(level, "Scores");
  }
  add_scores(document, comparison);
  ShortNames problem_names;
  for (const ProblemTimes& problem : comparison.scores.problems)
    problem_names.add(problem.workload, problem.parameters);
  document.heading(level, "Best verified times");
  add_best_times(document, comparison, problem_names);
  document.heading(level, "Throughput, energy and cost");
  add_economy(document, comparison, problem_names);
  if (!changes_first) add_changes(document, comparison, level);
}

}  // namespace reprise
