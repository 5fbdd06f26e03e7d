// The sections that show each machine's own measurements, whichever paper they are for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>

#include "harness/results/sweeps.hpp"
#include "reports/compare/ladder.hpp"
#include "reports/render/report.hpp"

namespace reprise {
namespace {

Entry gain(std::optional<double> ratio) { return Entry::of(ratio, "x", ""); }

void add_ladder(Document& document, const LadderSteps& ladder, const Machine& machine,
                const Catalogue& catalogue) {
  Grid grid{{"Variant", "Total time", "Gain on the step before", "On serial", "On the best CPU", "Cold time",
             "Cold, on serial", "Floor", "Above the floor"}};
  Chart chart{.kind = "dots", .title = ladder[0]->key.workload + " on " + machine.name, .unit = "s"};
  const Sweeps sweeps(ladder);
  const Case* previous = nullptr;
  for (const Case* one : ladder) {
    const Speedup speedup = one->speedup.value_or(Speedup{});
    const std::string name =
        describe_case(one->key.variant, "", sweeps.swept_values(one->key)) + one->marks();
    if (one->clock() == Clock::Cold) {
      grid.push_back({name, {}, {}, {}, {}, Entry::of(one->total), gain(speedup.cold_over_serial)});
      continue;
    }
    if (previous != nullptr &&
        (uses_gpu(one->needs) != uses_gpu(previous->needs) || one->program || previous->program))
      previous = nullptr;
    grid.push_back(
        {name, Entry::of(one->total),
         gain(previous != nullptr ? std::optional(previous->total.median / one->total.median) : std::nullopt),
         gain(speedup.over_serial), gain(speedup.over_best_cpu), one->cold ? Entry::of(*one->cold) : Entry(),
         gain(speedup.cold_over_serial)});
    const auto point = [&](const char* series, double seconds) {
      chart.points.push_back({.group = grid.back()[0].text, .series = series, .value = seconds});
    };
    point("Total", one->total.median);
    chart.points.back().interval = {one->total.low, one->total.high};
    if (const auto& floor = one->floor; floor && floor->seconds > 0 && floor->measured_s > 0) {
      grid.back().insert(grid.back().end(),
                         {Entry::of(floor->seconds, "s"), gain(floor->measured_s / floor->seconds)});
      grid.back()[7].text += ", " + floor->bound;
      if (floor->measured_s < floor->seconds)
        grid.back()[8].detail = "under it: the ceiling was measured low, or a cache held some of the input";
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
  document.chart(chart);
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

// Adds a curve, scaled so that it starts at 1.
void add_relative_curve(Chart& chart, const std::optional<TimeSeries>& curve, const std::string& name) {
  if (!curve) return;
  for (std::size_t k = 0; k < curve->seconds.size() && curve->values[0] > 0; ++k)
    chart.points.push_back(
        {.series = name, .x = curve->seconds[k], .value = curve->values[k] / curve->values[0]});
}

}  // namespace

void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue,
                 bool folded) {
  std::set<std::pair<std::string, std::string>> workloads;
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.is_timed()) workloads.emplace(catalogue.field_of(one.key.workload), one.key.workload);
    }
  }
  if (workloads.empty()) return;
  document.heading({.level = 2, .text = "From serial to tuned", .label = "Ladders", .folded = folded});
  document.paragraph(
      "The CPU's variants and then the GPU's, each from the slowest to the tuned one. Where serial only "
      "supplied the answer it has no time; the command under a table can add it. The total time is that of a "
      "warm run. The cold time is that of one job in a fresh process, with its set-up.");
  for (const auto& [field, workload] : workloads) {
    document.heading(3, workload);
    document.pictures(previews_of(machines, workload));
    for (const Machine& machine : machines) {
      if (const LadderSteps ladder = longest_ladder(machine, workload); !ladder.empty())
        add_ladder(document, ladder, machine, catalogue);
    }
  }
}

void add_sustained_runs(Document& document, const std::vector<Machine>& machines) {
  bool has_heading = false;
  for (const Machine& machine : machines) {
    Grid grid{{"Case", "Jobs", "Jobs an hour", "In flight", "Latency, median", "99th percentile", "Limit"}};
    Grid endurance{{"Case", "Held for", "Fall in speed", "Fall in clock", "GPU J a job", "CPU J a job"}};
    Chart speed{.kind = "lines", .title = "Speed", .x_axis = "seconds", .axis = "share of the start"};
    Chart clock = speed;
    clock.title = "Clock";
    for (const Case& one : machine.cases) {
      if (!one.sustained) continue;
      const SustainedRun& run = *one.sustained;
      const auto show = [](std::optional<double> value, const char* unit) {
        return Entry::of(value, unit, "not measured");
      };
      const std::string name = fmt::format("{}. {} {}", grid.size(), one.key.workload, one.key.variant);
      // In an older run, each stream had one job in flight.
      grid.push_back({name, describe(run.method), show(3600 * run.jobs_per_s, ""),
                      show(run.jobs_in_flight ? run.jobs_in_flight : run.streams, ""),
                      show(run.latency_median_s, "s"), show(run.latency_p99_s, "s"),
                      run.limit ? describe(*run.limit) : "not measured"});
      endurance.push_back({name, show(run.seconds, "s"), show(run.speed_fall, "%"), show(run.clock_fall, "%"),
                           show(run.gpu_j, ""), show(run.cpu_j, "")});
      grid.back()[0].detail = to_string(one.key.parameters);
      add_relative_curve(speed, run.speed, name);
      add_relative_curve(clock, run.clock_mhz, name);
    }
    if (grid.size() == 1) continue;
    if (!std::exchange(has_heading, true)) {
      document.heading(2, "Under sustained load");
      document.paragraph(
          "The jobs that all GPUs, or all cores, finish together. Rates are comparable only if their jobs "
          "are of the same kind. A fall is from the first quarter of the run to the last.");
    }
    document.heading(3, "Sustained on " + machine.name);
    document.table(grid);
    document.table(endurance);
    document.chart(clock);
    document.chart(speed);
  }
}

}  // namespace reprise
