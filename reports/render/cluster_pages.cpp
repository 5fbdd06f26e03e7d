// The report on a cluster.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <cmath>

#include "reports/render/report.hpp"

namespace reprise {
namespace {

// A short name for the case in row `index` of the table of spreads.
std::string label_of(const CaseSpread& spread, std::size_t index) {
  const CaseKey& key = spread.runs[0].measured->key;
  return fmt::format("{}. {} {}", index + 1, key.workload, key.variant + spread.runs[0].measured->marks());
}

void add_faults(Document& document, const ClusterHealth& health) {
  if (health.faults.empty()) {
    document.paragraph(
        fmt::format("Every case that ran was right, and no node is over {:g}% slower than the median.",
                    100 * health.tolerance),
        Tone::Good);
    return;
  }
  document.paragraph(
      fmt::format("Wrong: {}. Missing: {}. Incomplete: {}. Over {:g}% slower than the median: "
                  "{}. Slowing under load: {}. With other hardware or settings: {}. Inconsistent: {}.",
                  health.nodes_with(NodeFault::Wrong), health.nodes_with(NodeFault::Missing),
                  health.nodes_with(NodeFault::Incomplete), 100 * health.tolerance,
                  health.nodes_with(NodeFault::Slow), health.nodes_with(NodeFault::Slowing),
                  health.nodes_with(NodeFault::Different), health.nodes_with(NodeFault::Inconsistent)),
      Tone::Bad);
  Grid grid{{"Node", "Is", "Because"}};
  for (const auto& [key, findings] : health.faults) {
    const auto& [fault, node] = key;
    const bool is_about_speed = fault == NodeFault::Slow || fault == NodeFault::Slowing;
    grid.push_back(
        {node, Entry(to_string(fault), is_about_speed ? Tone::Fair : Tone::Bad),
         findings.first + (findings.count > 1 ? fmt::format("; and {} more", findings.count - 1) : "")});
  }
  document.table(grid);
}

void add_spreads(Document& document, const ClusterHealth& health) {
  Grid grid{{"Case", "Nodes", "Fastest", "Median", "Slowest", "Slowest node"}};
  Chart chart{.kind = "spread",
              .title = "Each node's time, over the median node's",
              .axis = "time over the median",
              .limit = 1 + health.tolerance};
  for (const CaseSpread& spread : health.spreads) {
    const std::string label = label_of(spread, grid.size() - 1);
    for (const CaseSpread::Run& run : spread.runs)
      chart.points.push_back({.group = label,
                              .series = run.node->name,
                              .value = std::round(1e3 * run.seconds / spread.typical().seconds) / 1e3});
    grid.push_back({fmt::format("{}. {}", grid.size(), spread.name),
                    Entry::of(static_cast<double>(spread.runs.size()), ""),
                    Entry::of(spread.runs.front().seconds, "s"), Entry::of(spread.typical().seconds, "s"),
                    Entry::of(spread.runs.back().seconds, "s"), spread.runs.back().node->name});
  }
  document.chart(chart);
  document.table(grid);
}

void add_sustained_spreads(Document& document, const std::vector<CaseSpread>& spreads) {
  Grid grid{{"Under sustained load", "Jobs", "Jobs an hour, median", "Lowest", "Worst 99th percentile",
             "Worst fall in speed", "In clock", "GPU J a job, median"}};
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    const std::vector<double> rates = spreads[k].sustained_rates();
    if (rates.empty()) continue;
    const auto worst = [&](std::optional<double> SustainedRun::* figure, const char* unit) {
      const std::vector<double> values = spreads[k].sustained_values(figure);
      return values.empty() ? Entry("not measured") : Entry::of(values.back(), unit);
    };
    const std::vector<double> joules = spreads[k].sustained_values(&SustainedRun::gpu_j);
    grid.push_back({label_of(spreads[k], k), describe(spreads[k].method),
                    Entry::of(3600 * rates[(rates.size() - 1) / 2], ""), Entry::of(3600 * rates.front(), ""),
                    worst(&SustainedRun::latency_p99_s, "s"), worst(&SustainedRun::speed_fall, "%"),
                    worst(&SustainedRun::clock_fall, "%"),
                    joules.empty() ? Entry("not measured") : Entry::of(joules[(joules.size() - 1) / 2], "")});
  }
  if (grid.size() > 1) document.table(grid);
}

// Groups the nodes by hardware and commit, which shows where they should be alike and are not.
Grid kinds_of(const std::vector<Machine>& nodes) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> kinds;
  for (const Machine& node : nodes) {
    if (node.unreadable.empty())
      kinds[{node.hardware, node.sources[0].build.commit.value_or("").substr(0, 10)}].push_back(node.name);
  }
  Grid grid{{"Hardware", "Commit", "Nodes", "Such as"}};
  for (const auto& [kind, names] : kinds) {
    grid.push_back(
        {kind.first, kind.second, Entry::of(static_cast<double>(names.size()), ""),
         fmt::to_string(fmt::join(std::span(names).first(std::min<std::size_t>(names.size(), 8)), ", "))});
  }
  return grid;
}

}  // namespace

Document report_on_cluster(const std::vector<Machine>& nodes, const ClusterHealth& health) {
  Document document;
  document.heading(1, fmt::format("{} nodes", nodes.size() + health.nodes_with(NodeFault::Missing)));
  add_faults(document, health);
  for (const std::string& caveat : health.caveats) document.paragraph(caveat, Tone::Fair);
  if (!health.has_node_list)
    document.paragraph("No list of nodes was given, so one with no result would not be seen.");
  document.heading(2, "The spread");
  add_spreads(document, health);
  add_sustained_spreads(document, health.spreads);
  document.heading(2, "The nodes");
  document.table(kinds_of(nodes));
  if (const auto first = std::ranges::find(nodes, "", &Machine::unreadable); first != nodes.end()) {
    document.paragraph("The first of them ran:");
    document.command(first->sources[0].command);
  }
  return document;
}

}  // namespace reprise
