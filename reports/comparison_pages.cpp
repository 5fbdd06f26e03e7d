#include <fmt/format.h>

#include "reports/comparison.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

Entry figure_or(const Json& value, const std::string& unit, const char* otherwise) {
  return value.is_number() ? Entry::of(value.get<double>(), unit) : Entry(otherwise);
}

// Of a workload's problems, only the parameters that tell them apart.
std::string short_name(const Json& entry, const Json& all) {
  Parameters parameters = entry["parameters"];
  std::erase_if(parameters.values, [&](const auto& parameter) {
    return std::ranges::none_of(all, [&](const Json& other) {
      return other["workload"] == entry["workload"] &&
             other["parameters"].value(parameter.first, to_json(parameter.second)) !=
                 to_json(parameter.second);
    });
  });
  return describe_case(entry["workload"], entry.value("variant", ""), parameters);
}

Grid with_a_column_each(std::vector<Entry> head, const Json& comparison) {
  for (const Json& machine : comparison["machines"]) head.emplace_back(machine["name"].get<std::string>());
  return {head};
}

void add_scores(Document& document, const Json& comparison) {
  Grid grid{{"Machine", "Hardware", "Score", "Against the first", "Failed cases"}};
  Json bars = Json::array();
  std::vector<std::string> notes;
  for (std::size_t k = 0; k < comparison["scores"].size(); ++k) {
    const Json& score = comparison["scores"][k];
    const std::string name = score["machine"];
    grid.push_back(
        {name, comparison["machines"][k]["hardware"].get<std::string>(),
         figure_or(score["score"], "", "none"), figure_or(score["relative"], "x", ""),
         Entry(score["failed_cases"].dump(), score["failed_cases"] == 0 ? Tone::None : Tone::Bad)});
    if (score["score"].is_number())
      bars.push_back({{"group", name}, {"series", "Score"}, {"value", score["score"]}});
    if (!score["lacks"].empty()) {
      notes.push_back(
          fmt::format("{} has no score, as it lacks a verified time for {} of the problems, such as {}. Run "
                      "the same command everywhere, or give that workload a weight of 0.",
                      name, score["lacks"].size(), score["lacks"][0].get<std::string>()));
    }
    for (const Json& kind : comparison["machines"][k]["unsteady"])
      notes.push_back(fmt::format(
          "The {} times of {} scatter widely, as on shared hardware, so their intervals are widened.",
          kind.get<std::string>(), name));
  }
  document.table(grid);
  document.paragraph(
      "A score is in jobs a second, one at a time, and higher is better: the weighted geometric mean over "
      "the fields, from each problem's best verified time. A second GPU adds only to the throughput below.");
  document.list("", notes);
  if (!bars.empty())
    document.chart({{"kind", "bars"}, {"title", "Score"}, {"axis", "jobs a second"}, {"points", bars}});
}

void add_best_times(Document& document, const Json& comparison) {
  Grid fields = with_a_column_each({"Field", "Weight"}, comparison);
  for (const Json& field : comparison["fields"]) {
    fields.push_back({field["field"].get<std::string>(), Entry::of(field["weight"].get<double>(), "")});
    for (const Json& seconds : field["seconds"])
      fields.back().push_back(figure_or(seconds, "s", "incomplete"));
  }
  document.paragraph("A field's time is the geometric mean of its problems', which follow.");
  document.table(fields);
  Grid problems = with_a_column_each({"Problem"}, comparison);
  for (const Json& problem : comparison["problems"]) {
    problems.push_back({short_name(problem, comparison["problems"])});
    for (const Json& best : problem["best"]) {
      Entry& entry = problems.back().emplace_back(
          best.is_null() ? Entry("none") : Entry::of(best["seconds"].get<double>(), "s"));
      if (!best.is_null()) entry.text += ", " + best["variant"].get<std::string>();
    }
  }
  document.table(problems);
}

void add_economy(Document& document, const Json& comparison) {
  const bool priced = comparison.contains("currency");
  Grid grid{{"Problem", "Machine", "Variant", "Jobs an hour", "Of", "Wh for 1000 jobs", "Energy of"}};
  if (priced) grid[0].emplace_back(comparison["currency"].get<std::string>() + " for 1000 jobs");
  for (const Json& problem : comparison["problems"]) {
    for (std::size_t k = 0; k < problem["best"].size(); ++k) {
      if (problem["best"][k].is_null()) continue;
      const Json& economy = problem["best"][k]["economy"];
      const bool gpu = economy["gpu_j"].is_number();
      const bool cpu = economy["cpu_j"].is_number();
      grid.push_back({short_name(problem, comparison["problems"]),
                      comparison["machines"][k]["name"].get<std::string>(),
                      economy["variant"].get<std::string>(), figure_or(economy["jobs_per_hour"], "", ""),
                      economy["whole_node"] == true ? "the node" : "one stream",
                      figure_or(economy["wh_per_thousand"], "", "not measured"),
                      gpu ? (cpu ? "GPU and CPU" : "GPU only") : (cpu ? "CPU only" : "")});
      if (!priced) continue;
      grid.back().push_back(figure_or(economy["cost_per_thousand"], "", ""));
      if (economy["cost_includes_power"] == false) grid.back().back().text += ", without power";
    }
  }
  document.table(grid);
}

void add_cases(Document& document, const Json& comparison) {
  const std::string first = comparison["machines"][0]["name"];
  Grid grid{{"Case", "Machine", "Time on " + first, "Its time", "Ratio", "Verdict"}};
  for (const Json& one : comparison["cases"]) {
    const bool bounded = one["low"].is_number();
    const std::string verdict = one["verdict"];
    grid.push_back(
        {short_name(one, comparison["cases"]), one["machine"].get<std::string>(),
         figure_or(one["seconds"][0], "s", ""), figure_or(one["seconds"][1], "s", ""),
         Entry::of({one["ratio"], one[bounded ? "low" : "ratio"], one[bounded ? "high" : "ratio"], bounded},
                   "x"),
         Entry(verdict, verdict == "faster" ? Tone::Good : (verdict == "slower" ? Tone::Bad : Tone::Open))});
    if (one["threads"][0] != one["threads"][1])
      grid.back()[1].detail =
          fmt::format("threads: {}, against {}", one["threads"][1].dump(), one["threads"][0].dump());
  }
  if (grid.size() > 1) document.table(grid);
  Json all = comparison["cases"];
  all.insert(all.end(), comparison["left_out"].begin(), comparison["left_out"].end());
  Grid left_out{{"Case", "For", "Why"}};
  for (const Json& one : comparison["left_out"])
    left_out.push_back(
        {short_name(one, all), one["machine"].get<std::string>(), one["reason"].get<std::string>()});
  if (left_out.size() > 1) document.table(left_out, fmt::format("Left out ({})", left_out.size() - 1));
}

}  // namespace

void add_comparison(Document& document, const Json& comparison, int level) {
  if (comparison["cases"].empty())
    document.paragraph("No case did the same work on two machines. Run the same command on each.");
  add_scores(document, comparison);
  document.heading(level, "Best verified times");
  add_best_times(document, comparison);
  document.heading(level, "Throughput, energy and cost");
  add_economy(document, comparison);
  document.heading(level, "Case by case");
  add_cases(document, comparison);
  document.heading(level, "Builds");
  Grid builds = with_a_column_each({"Differs in"}, comparison);
  for (const Json& difference : comparison["build_differences"]) {
    builds.push_back({difference["name"].get<std::string>()});
    for (const Json& value : difference["values"])
      builds.back().emplace_back(value.is_string() ? value.get<std::string>()
                                                   : (value.is_null() ? "none" : value.dump()));
  }
  if (builds.size() > 1) {
    document.table(builds);
  } else {
    document.paragraph("The source, compilers and flags are the same.");
  }
}

}  // namespace reprise
