#include "reports/cluster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "harness/results/node_metrics.hpp"
#include "reports/ratio.hpp"

namespace reprise {
namespace {

struct Run {
  std::size_t node;
  const Case* measured;
  double seconds;
};

// One case, on every node that timed it.
struct Spread {
  std::string name;
  std::vector<Run> runs;  // The fastest first.

  // The lower of two middle ones, so that of two nodes the slow one stands out.
  [[nodiscard]] const Run& typical() const { return runs[(runs.size() - 1) / 2]; }
  [[nodiscard]] std::string label(std::size_t place) const {
    return fmt::format("{}. {} {}", place + 1, runs[0].measured->key.workload, runs[0].measured->key.variant);
  }
};

std::vector<Spread> gather_spreads(const std::vector<Machine>& nodes) {
  std::vector<Spread> spreads;
  std::map<std::string, std::size_t> places;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const Case& one : nodes[node].cases) {
      if (!is_timed(one)) continue;
      const auto [place, is_new] = places.emplace(work_of(one), spreads.size());
      if (is_new) spreads.push_back({describe_case(one.key), {}});
      spreads[place->second].runs.push_back({node, &one, median(one.total.samples)});
    }
  }
  for (Spread& spread : spreads) std::ranges::sort(spread.runs, {}, &Run::seconds);
  return spreads;
}

class Faults {
 public:
  void add(const std::string& kind, const std::string& node, const std::string& finding) {
    nodes_[kind].insert(node);
    auto& [first, count] = findings_[{kind, node}];
    if (count++ == 0) first = finding;
  }

  [[nodiscard]] std::size_t count(const std::string& kind) const {
    return nodes_.contains(kind) ? nodes_.at(kind).size() : 0;
  }
  [[nodiscard]] bool empty() const { return findings_.empty(); }

  [[nodiscard]] Grid grid() const {
    Grid rows{{"Node", "Is", "Because"}};
    for (const char* kind : {"wrong", "missing", "incomplete", "slow", "slowing"}) {
      for (const auto& [key, finding] : findings_) {
        if (key.first != kind) continue;
        rows.push_back(
            {key.second, Entry(kind, key.first.starts_with("slow") ? Tone::Fair : Tone::Bad),
             finding.first + (finding.second > 1 ? fmt::format("; and {} more", finding.second - 1) : "")});
      }
    }
    return rows;
  }

 private:
  std::map<std::string, std::set<std::string>> nodes_;
  std::map<std::pair<std::string, std::string>, std::pair<std::string, int>> findings_;
};

// Of the nodes that have the metric: its value and the node, the least first.
std::vector<std::pair<double, std::size_t>> values_of(const Spread& spread, const char* metric) {
  std::vector<std::pair<double, std::size_t>> values;
  for (const Run& run : spread.runs) {
    if (run.measured->metrics.contains(metric))
      values.emplace_back(run.measured->metrics.at(metric), run.node);
  }
  std::ranges::sort(values);
  return values;
}

void find_faults_under_load(const Spread& spread, const std::vector<Machine>& nodes, double tolerance,
                            Faults& faults) {
  const auto rates = values_of(spread, node::jobs_per_s);
  for (const Run& run : spread.runs) {
    const Metrics& metrics = run.measured->metrics;
    const auto add = [&](const char* kind, const std::string& finding) {
      faults.add(kind, nodes[run.node].name, finding + " in " + spread.name);
    };
    const auto metric = [&](const char* name, double otherwise) {
      return metrics.contains(name) ? metrics.at(name) : otherwise;
    };
    if (!metrics.contains(node::jobs_per_s)) {
      if (2 * rates.size() >= nodes.size()) add("incomplete", "it has no sustained run");
      continue;
    }
    if (const double share = metrics.at(node::jobs_per_s) / rates[rates.size() / 2].first;
        share * (1 + tolerance) < 1)
      add("slow", fmt::format("{:.0f}% of the median node's throughput", 100 * share));
    if (const double share = metric(node::slowest_gpu_share, 1); share * (1 + tolerance) < 1)
      add("slow", fmt::format("GPU {} has {:.0f}% of the median GPU's throughput",
                              metric(node::slowest_gpu, 0), 100 * share));
    if (const double fall = metric(node::speed_fall, 0); fall > tolerance)
      add("slowing", fmt::format("its speed fell by {:.0f}% under sustained load", 100 * fall));
  }
}

Grid sustained_grid(const std::vector<Spread>& spreads) {
  Grid grid{{"Under sustained load", "Jobs an hour, median", "Lowest", "Worst fall in speed", "In clock",
             "GPU J a job, median"}};
  for (std::size_t k = 0; k < spreads.size(); ++k) {
    const auto show = [&](const char* metric, std::size_t halves, const char* unit, double factor = 1) {
      const auto values = values_of(spreads[k], metric);
      return values.empty() ? Entry("not measured")
                            : Entry::of(factor * values[halves * (values.size() - 1) / 2].first, unit);
    };
    if (values_of(spreads[k], node::jobs_per_s).empty()) continue;
    grid.push_back({spreads[k].label(k), show(node::jobs_per_s, 1, "", 3600),
                    show(node::jobs_per_s, 0, "", 3600), show(node::speed_fall, 2, "%"),
                    show(node::clock_fall, 2, "%"), show(node::gpu_j, 1, "")});
  }
  return grid;
}

Faults find_faults(const std::vector<Machine>& nodes, const std::vector<Spread>& spreads, double tolerance) {
  Faults faults;
  std::vector<std::set<std::string>> failed(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (std::ranges::none_of(nodes[k].cases, [](const Case& one) { return one.status != Status::Skipped; }))
      faults.add("incomplete", nodes[k].name, "it ran no case");
    for (const Case& one : nodes[k].cases) {
      if (!one.failed()) continue;
      faults.add("wrong", nodes[k].name,
                 fmt::format("{} {} is {}: {}", one.key.workload, one.key.variant, to_string(one.status),
                             one.reason));
      failed[k].insert(describe_case(one.key));
    }
  }
  for (const Spread& spread : spreads) {
    std::vector<bool> has_it(nodes.size());
    for (const Run& run : spread.runs) {
      has_it[run.node] = true;
      const double ratio = run.seconds / spread.typical().seconds;
      if (ratio > 1 + tolerance)
        faults.add("slow", nodes[run.node].name,
                   fmt::format("{:.2f} times the median node's time in {}", ratio, spread.name));
    }
    find_faults_under_load(spread, nodes, tolerance, faults);
    for (std::size_t k = 0; k < nodes.size() && 2 * spread.runs.size() >= nodes.size(); ++k) {
      if (!has_it[k] && !failed[k].contains(spread.name))
        faults.add("incomplete", nodes[k].name, "it has no time for " + spread.name);
    }
  }
  return faults;
}

// Where nodes should be alike and are not.
Grid kinds_of(const std::vector<Machine>& nodes) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> kinds;
  for (const Machine& node : nodes) {
    const Json& build = node.sources[0].build;
    kinds[{node.hardware, build.contains("commit") && build["commit"].is_string()
                              ? build["commit"].get<std::string>().substr(0, 10)
                              : ""}]
        .push_back(node.name);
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

Document report_on_cluster(const std::vector<Machine>& nodes, const std::vector<std::string>& expected,
                           double tolerance) {
  const std::vector<Spread> spreads = gather_spreads(nodes);
  Faults faults = find_faults(nodes, spreads, tolerance);
  for (const std::string& name : missing_nodes(expected, nodes))
    faults.add("missing", name, "there is no result for it");

  Document document;
  document.heading(1, fmt::format("{} nodes", nodes.size() + faults.count("missing")));
  if (faults.empty()) {
    document.paragraph(
        fmt::format("Every case that ran was right, and no node is over {:g}% slower than the median.",
                    100 * tolerance),
        Tone::Good);
  } else {
    document.paragraph(fmt::format("Wrong: {}. Missing: {}. Incomplete: {}. Over {:g}% slower than the "
                                   "median: {}. Slowing under load: {}.",
                                   faults.count("wrong"), faults.count("missing"), faults.count("incomplete"),
                                   100 * tolerance, faults.count("slow"), faults.count("slowing")),
                       Tone::Bad);
    document.table(faults.grid());
  }
  for (const std::string& caveat : caveats_of(nodes)) document.paragraph(caveat, Tone::Fair);
  if (expected.empty())
    document.paragraph("No list of nodes was given, so one with no result would not be seen.");

  document.heading(2, "The spread");
  Grid grid{{"Case", "Nodes", "Fastest", "Median", "Slowest", "Slowest node"}};
  Json points = Json::array();
  for (const Spread& spread : spreads) {
    const std::string label = spread.label(grid.size() - 1);
    for (const Run& run : spread.runs)
      points.push_back({{"group", label},
                        {"series", nodes[run.node].name},
                        {"value", std::round(1e3 * run.seconds / spread.typical().seconds) / 1e3}});
    grid.push_back({fmt::format("{}. {}", grid.size(), spread.name),
                    Entry::of(static_cast<double>(spread.runs.size()), ""),
                    Entry::of(spread.runs.front().seconds, "s"), Entry::of(spread.typical().seconds, "s"),
                    Entry::of(spread.runs.back().seconds, "s"), nodes[spread.runs.back().node].name});
  }
  if (!points.empty())
    document.chart({{"kind", "spread"},
                    {"title", "Each node's time, over the median node's"},
                    {"axis", "time over the median"},
                    {"limit", 1 + tolerance},
                    {"points", std::move(points)}});
  document.table(grid);
  if (const Grid sustained = sustained_grid(spreads); sustained.size() > 1) document.table(sustained);
  document.heading(2, "The nodes");
  document.table(kinds_of(nodes));
  if (!nodes.empty()) {
    document.paragraph("The first of them ran:");
    document.command(nodes[0].sources[0].command);
  }
  return document;
}

}  // namespace reprise
