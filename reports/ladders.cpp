#include "reports/ladders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "harness/results/node_metrics.hpp"
#include "reports/ratio.hpp"

namespace reprise {
namespace {

using Ladder = std::vector<const Case*>;

Ladder longest_ladder(const Machine& machine, const std::string& workload) {
  std::map<std::string, Ladder> problems;
  for (const Case& one : machine.cases) {
    if (one.key.workload == workload && is_timed(one)) problems[problem_of(one)].push_back(&one);
  }
  if (problems.empty()) return {};
  Ladder ladder = std::ranges::max_element(problems, {}, [](const auto& problem) {
                    return std::pair(problem.second.size(), problem.second[0]->work.bytes);
                  })->second;
  std::ranges::sort(ladder, {}, [](const Case* one) {
    return std::tuple(uses_gpu(one->needs), one->key.variant != baseline_variant,
                      one->key.variant.ends_with("-tuned"), -one->total.median);
  });
  return ladder;
}

// With the settings that tell it from the same variant on another step.
std::string step_name(const Case& one, const Ladder& ladder) {
  Parameters own = one.key.parameters;
  std::erase_if(own.values, [&](const auto& parameter) {
    return std::ranges::all_of(ladder, [&](const Case* other) {
      return other->key.variant != one.key.variant ||
             std::ranges::count(other->key.parameters.values, parameter) > 0;
    });
  });
  return describe_case(one.key.variant, "", own);
}

std::vector<std::string> command_for(const Ladder& ladder, const Machine& machine,
                                     const Catalogue& catalogue) {
  const CaseKey& key = ladder[0]->key;
  std::vector<std::string> words{machine.program(), "run", key.workload, "--seed", std::to_string(key.seed)};
  for (const auto& [name, input] : key.inputs)
    words.insert(words.end(), {"--input", name + "=" + input.file});
  for (const auto& [name, value] : catalogue.problem_parameters(key).values)
    words.insert(words.end(), {"--set", name + "=" + to_string(value)});
  std::map<std::string, std::set<std::string>> own_settings;
  std::set<std::string> variants;
  for (const Case* one : ladder) {
    if (variants.insert(one->key.variant).second) words.insert(words.end(), {"--variant", one->key.variant});
    const CaseKey usual{key.workload, one->key.variant, catalogue.problem_parameters(key)};
    const Parameters defaults = catalogue.with_defaults(usual);
    for (const auto& [name, value] : one->key.parameters.values) {
      if (!usual.parameters.values.contains(name)) own_settings[name].insert(to_string(value));
      if (defaults.values.contains(name) && defaults.values.at(name) != value) own_settings[name].insert("");
    }
  }
  // The empty mark shows that some step departs from the default.
  for (auto& [name, values] : own_settings) {
    if (values.erase("") > 0)
      words.insert(words.end(), {"--set", fmt::format("{}={}", name, fmt::join(values, ","))});
  }
  return words;
}

Entry gain(std::optional<double> ratio) { return ratio ? Entry::of(*ratio, "x") : Entry(); }

void add_ladder(Document& document, const Ladder& ladder, const Machine& machine,
                const Catalogue& catalogue) {
  Grid grid{{"Variant", "Total time", "Gain on the step before", "On serial", "On the best CPU", "Floor",
             "Above the floor"}};
  Json points = Json::array();
  const Case* previous = nullptr;
  for (const Case* one : ladder) {
    if (previous != nullptr && uses_gpu(one->needs) != uses_gpu(previous->needs)) previous = nullptr;
    const Speedup speedup = one->speedup.value_or(Speedup{});
    grid.push_back(
        {step_name(*one, ladder), Entry::of(one->total),
         gain(previous != nullptr ? std::optional(previous->total.median / one->total.median) : std::nullopt),
         gain(speedup.over_serial), gain(speedup.over_best_cpu)});
    const auto point = [&](const char* series, double seconds) {
      points.push_back({{"group", grid.back()[0].text}, {"series", series}, {"value", seconds}});
    };
    point("Total", one->total.median);
    points.back().update({{"low", one->total.low}, {"high", one->total.high}});
    if (const auto& floor = one->floor; floor && floor->seconds > 0 && floor->measured_s > 0) {
      grid.back().insert(grid.back().end(),
                         {Entry::of(floor->seconds, "s"), gain(floor->measured_s / floor->seconds)});
      grid.back()[5].text += ", " + floor->bound;
      if (floor->measured_s < floor->seconds)
        grid.back()[6].detail = "under it: the ceiling was measured low, or a cache held some of the input";
      point("The floor's stages", floor->measured_s);
      point("Floor", floor->seconds);
    }
    previous = one;
  }
  const CaseKey& key = ladder[0]->key;
  const auto& stages = ladder[0]->work.stages;
  document.paragraph(fmt::format(
      "On {}: {}.{}", machine.name, describe_case(key.workload, "", catalogue.problem_parameters(key)),
      stages.empty() ? "" : fmt::format(" The floor is for: {}.", fmt::join(stages, ", "))));
  document.chart(
      {{"kind", "dots"}, {"title", key.workload + " on " + machine.name}, {"unit", "s"}, {"points", points}});
  document.table(grid);
  document.command(command_for(ladder, machine, catalogue));
}

std::vector<Preview> previews_of(const std::vector<Machine>& machines, const std::string& workload) {
  static const std::map<std::string, std::string> captions{
      {"science", "The new image"},
      {"template", "The template"},
      {"difference", "Their difference"},
      {"spectrum", "Power against frequency; evenly spaced lines are a pulsar's harmonics"},
      {"keypoints", "Keypoints, with their scale and direction"},
      {"object", "A slice of the field, thresholded"}};
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.key.workload != workload || one.previews.empty()) continue;
      std::vector<Preview> previews = one.previews;
      for (Preview& preview : previews) {
        if (captions.contains(preview.name)) preview.name = captions.at(preview.name);
      }
      return previews;
    }
  }
  return {};
}

Json curve_of(const Series& series, const std::string& name) {
  Json points = Json::array();
  for (std::size_t k = 0; k < series.x.size() && series.y[0] > 0; ++k)
    points.push_back({{"series", name}, {"x", series.x[k]}, {"value", series.y[k] / series.y[0]}});
  return points;
}

}  // namespace

void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue) {
  std::set<std::pair<std::string, std::string>> workloads;
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (is_timed(one)) workloads.emplace(catalogue.field_of(one.key.workload), one.key.workload);
    }
  }
  if (workloads.empty()) return;
  document.heading(2, "From serial to tuned");
  document.paragraph(
      "The CPU's variants and then the GPU's, each from the slowest to the tuned one. Where serial only "
      "supplied the answer it has no time; the command under a table can add it.");
  for (const auto& [field, workload] : workloads) {
    document.heading(3, workload);
    document.pictures(previews_of(machines, workload));
    for (const Machine& machine : machines) {
      if (const Ladder ladder = longest_ladder(machine, workload); !ladder.empty())
        add_ladder(document, ladder, machine, catalogue);
    }
  }
}

void add_sustained_runs(Document& document, const std::vector<Machine>& machines) {
  bool has_heading = false;
  for (const Machine& machine : machines) {
    Grid grid{{"Case", "Streams", "Held for", "Jobs an hour", "Fall in speed", "Fall in clock", "GPU J a job",
               "CPU J a job"}};
    std::map<std::string, Json> curves;
    for (const Case& one : machine.cases) {
      if (!one.metrics.contains(node::jobs_per_s)) continue;
      const auto show = [&](const char* name, const char* unit, double factor = 1) {
        return one.metrics.contains(name) ? Entry::of(factor * one.metrics.at(name), unit)
                                          : Entry("not measured");
      };
      const std::string name = fmt::format("{}. {} {}", grid.size(), one.key.workload, one.key.variant);
      grid.push_back({name, show(node::streams, ""), show(node::seconds, "s"),
                      show(node::jobs_per_s, "", 3600), show(node::speed_fall, "%"),
                      show(node::clock_fall, "%"), show(node::gpu_j, ""), show(node::cpu_j, "")});
      grid.back()[0].detail = to_string(one.key.parameters);
      for (const Series& series : one.series) {
        if (series.name != node::jobs_per_s && series.name != node::clock_mhz) continue;
        for (const Json& point : curve_of(series, name)) curves[series.name].push_back(point);
      }
    }
    if (grid.size() == 1) continue;
    if (!std::exchange(has_heading, true)) {
      document.heading(2, "Under sustained load");
      document.paragraph(
          "A stream of jobs on each GPU, or on all cores. A fall is from the first quarter of the run to the "
          "last.");
    }
    document.heading(3, "Sustained on " + machine.name);
    document.table(grid);
    for (const auto& [name, points] : curves) {
      document.chart({{"kind", "lines"},
                      {"title", name == node::jobs_per_s ? "Speed" : "Clock"},
                      {"x_axis", "seconds"},
                      {"axis", "share of the start"},
                      {"points", points}});
    }
  }
}

}  // namespace reprise
