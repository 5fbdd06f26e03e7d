#include "reports/accept/cluster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "harness/results/sweeps.hpp"
#include "reports/accept/hardware.hpp"
#include "reports/accept/node_list.hpp"

namespace reprise {
namespace {

// Of two methods that are equally common, it gives the better one.
SustainMethod usual_method(const std::vector<CaseSpread::Run>& runs) {
  std::map<SustainMethod, int> counts{{SustainMethod::OneAtATime, 0}};
  for (const CaseSpread::Run& run : runs) {
    if (const auto& sustained = run.measured->sustained) ++counts[sustained->method];
  }
  const auto rank = [](const auto& entry) { return std::pair(entry.second, entry.first); };
  return std::ranges::max_element(counts, {}, rank)->first;
}

std::vector<CaseSpread> gather_spreads(const std::vector<Machine>& nodes) {
  std::vector<CaseSpread> spreads;
  std::map<std::string, std::size_t> places;
  for (const Machine& node : nodes) {
    const Sweeps sweeps(node.cases);
    for (const Case& one : node.cases) {
      if (!one.is_timed() || sweeps.has_more_threads(one.key)) continue;
      const auto [place, is_new] = places.emplace(work_of(one), spreads.size());
      if (is_new) spreads.push_back({.name = describe_case(one.key) + one.marks()});
      spreads[place->second].runs.push_back({.node = &node, .measured = &one, .seconds = one.median_s()});
    }
  }
  for (CaseSpread& spread : spreads) {
    std::ranges::sort(spread.runs, {}, &CaseSpread::Run::seconds);
    spread.method = usual_method(spread.runs);
  }
  return spreads;
}

void add_fault(ClusterHealth& health, NodeFault fault, const std::string& node, const std::string& finding) {
  FaultFindings& findings = health.faults[{fault, node}];
  if (findings.count++ == 0) findings.first = finding;
}

void find_faults_under_load(const CaseSpread& spread, std::size_t node_count, ClusterHealth& health) {
  const std::vector<double> rates = spread.sustained_rates();
  for (const CaseSpread::Run& run : spread.runs) {
    const auto add = [&](NodeFault fault, const std::string& finding) {
      add_fault(health, fault, run.node->name, finding + " in " + spread.name);
    };
    const std::optional<SustainedRun>& sustained = run.measured->sustained;
    if (!sustained) {
      if (2 * rates.size() >= node_count) add(NodeFault::Incomplete, "it has no sustained run");
      continue;
    }
    if (sustained->method != spread.method) {
      add(NodeFault::Incomplete,
          fmt::format("its sustained run was {}, and so is not comparable with the others'",
                      describe(sustained->method)));
    } else if (const double share = sustained->jobs_per_s / rates[rates.size() / 2];
               share * (1 + health.tolerance) < 1) {
      add(NodeFault::Slow, fmt::format("{:.0f}% of the median node's throughput", 100 * share));
    }
    if (const double share = sustained->slowest_gpu_share.value_or(1); share * (1 + health.tolerance) < 1)
      add(NodeFault::Slow, fmt::format("GPU {} has {:.0f}% of the median GPU's throughput",
                                       sustained->slowest_gpu.value_or(0), 100 * share));
    if (const double fall = sustained->speed_fall.value_or(0); fall > health.tolerance)
      add(NodeFault::Slowing, fmt::format("its speed fell by {:.0f}% under sustained load", 100 * fall));
  }
}

// The settings that all nodes of one kind should share, by their names.
std::map<std::string, std::string> settings_of(const MachineRecord& machine) {
  std::map<std::string, std::set<std::string>> values;
  const auto figure = [](std::optional<double> value, const char* unit) {
    return value ? fmt::format("{:g} {}", *value, unit) : "unknown";
  };
  for (const GpuRecord& gpu : machine.gpus) {
    values["GPU"].insert(gpu.name);
    values["driver"].insert(gpu.driver.value_or("unknown"));
    values["ECC"].insert(gpu.ecc ? "enabled" : "disabled");
    values["core clock"].insert(figure(gpu.core_clock_mhz, "MHz"));
    values["memory clock"].insert(figure(gpu.memory_clock_mhz, "MHz"));
    values["power limit"].insert(figure(gpu.power_limit_w, "W"));
  }
  std::map<std::string, std::string> settings{
      {"CPU", machine.cpu.name},
      {"CPU governor", machine.cpu.governor.empty() ? "unknown" : machine.cpu.governor}};
  for (const auto& [name, own] : values) settings[name] = fmt::to_string(fmt::join(own, " and "));
  return settings;
}

void find_odd_hardware(const std::vector<Machine>& nodes, ClusterHealth& health) {
  std::vector<const Machine*> readable;
  std::map<std::string, std::map<std::string, int>> counts;
  for (const Machine& node : nodes) {
    if (!node.unreadable.empty()) continue;
    readable.push_back(&node);
    for (const auto& [name, value] : settings_of(node.record)) ++counts[name][value];
  }
  if (readable.empty()) return;
  std::map<const Machine*, std::vector<std::string>> findings;
  for (const Machine* node : readable) {
    for (const auto& [name, value] : settings_of(node->record)) {
      const auto& [usual, count] =
          *std::ranges::max_element(counts[name], {}, [](const auto& entry) { return entry.second; });
      if (value != usual)
        findings[node].push_back(
            fmt::format("its {} is {}, where {} of the nodes have {}", name, value, count, usual));
    }
  }
  for (const HardwareFigure& figure : hardware_figures) {
    std::vector<double> values(readable.size());
    std::ranges::transform(readable, values.begin(),
                           [&](const Machine* node) { return figure.of(node->record); });
    std::ranges::sort(values);
    const double usual = values[values.size() / 2];
    const double slack = figure.is_measured ? std::max(health.tolerance, figure.noise) : 0.02;
    for (const Machine* node : readable) {
      if (const double own = figure.of(node->record); own * (1 + slack) < usual)
        findings[node].push_back(
            fmt::format("its {} is {:.0f}% of the median node's", figure.name, 100 * own / usual));
    }
  }
  for (const auto& [node, own] : findings)
    add_fault(health, NodeFault::Different, node->name, fmt::to_string(fmt::join(own, "; ")));
}

void find_faults(const std::vector<Machine>& nodes, ClusterHealth& health) {
  std::map<const Machine*, std::set<std::string>> failed;
  for (const Machine& node : nodes) {
    if (!node.unreadable.empty()) {
      add_fault(health, NodeFault::Incomplete, node.name, "its file cannot be read: " + node.unreadable);
      continue;
    }
    if (!node.contradictions.empty())
      add_fault(health, NodeFault::Inconsistent, node.name, node.contradictions[0]);
    if (node.is_unfinished()) add_fault(health, NodeFault::Incomplete, node.name, "its run did not finish");
    if (std::ranges::none_of(node.cases, [](const Case& one) { return one.status != Status::Skipped; }))
      add_fault(health, NodeFault::Incomplete, node.name, "it ran no case");
    for (const Case& one : node.cases) {
      if (!one.failed()) continue;
      add_fault(health, NodeFault::Wrong, node.name,
                fmt::format("{} {} is {}: {}", one.key.workload, one.key.variant, to_string(one.status),
                            one.reason));
      failed[&node].insert(describe_case(one.key));
    }
  }
  for (const CaseSpread& spread : health.spreads) {
    std::set<const Machine*> timed;
    for (const CaseSpread::Run& run : spread.runs) {
      timed.insert(run.node);
      const double ratio = run.seconds / spread.typical().seconds;
      if (ratio > 1 + health.tolerance)
        add_fault(health, NodeFault::Slow, run.node->name,
                  fmt::format("{:.2f} times the median node's time in {}", ratio, spread.name));
    }
    find_faults_under_load(spread, nodes.size(), health);
    // A case is expected of every node only if at least half of them timed it.
    if (2 * spread.runs.size() < nodes.size()) continue;
    for (const Machine& node : nodes) {
      if (node.unreadable.empty() && !timed.contains(&node) && !failed[&node].contains(spread.name))
        add_fault(health, NodeFault::Incomplete, node.name, "it has no time for " + spread.name);
    }
  }
}

}  // namespace

std::vector<double> CaseSpread::sustained_rates() const {
  std::vector<double> rates;
  for (const Run& run : runs) {
    if (const auto& sustained = run.measured->sustained; sustained && sustained->method == method)
      rates.push_back(sustained->jobs_per_s);
  }
  std::ranges::sort(rates);
  return rates;
}

std::vector<double> CaseSpread::sustained_values(std::optional<double> SustainedRun::* figure) const {
  std::vector<double> values;
  for (const Run& run : runs) {
    const auto& sustained = run.measured->sustained;
    if (!sustained || sustained->method != method) continue;
    if (const auto value = *sustained.*figure) values.push_back(*value);
  }
  std::ranges::sort(values);
  return values;
}

std::string to_string(NodeFault fault) {
  constexpr std::array names{"wrong",   "missing",   "incomplete",  "slow",
                             "slowing", "different", "inconsistent"};
  return names.at(static_cast<std::size_t>(fault));
}

std::size_t ClusterHealth::nodes_with(NodeFault fault) const {
  return std::ranges::count_if(faults, [&](const auto& entry) { return entry.first.first == fault; });
}

ClusterHealth examine_cluster(const std::vector<Machine>& nodes, const std::vector<std::string>& expected,
                              double tolerance) {
  ClusterHealth health{.tolerance = tolerance,
                       .has_node_list = !expected.empty(),
                       .spreads = gather_spreads(nodes),
                       .caveats = caveats_of(nodes)};
  std::set<std::string> commits;
  for (const Machine& node : nodes) {
    if (const auto& commit = node.sources[0].build.commit) commits.insert(*commit);
  }
  if (commits.size() > 1)
    health.caveats.push_back(fmt::format(
        "The results are from {} different commits. If they are runs of one machine, give --history.",
        commits.size()));
  find_faults(nodes, health);
  find_odd_hardware(nodes, health);
  for (const std::string& name : missing_nodes(expected, nodes))
    add_fault(health, NodeFault::Missing, name, "there is no result for it");
  return health;
}

}  // namespace reprise
