#include "reports/accept/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/accept/acceptance.hpp"
#include "reports/accept/node_list.hpp"

namespace reprise {
namespace {

std::optional<Estimate> load_on(const Machine& machine, const Spec& spec, const Catalogue& catalogue) {
  if (!machine.unreadable.empty() || !reasons_to_distrust(spec, machine).empty()) return std::nullopt;
  return load_of(spec.jobs, rates_of(spec.jobs, machine, catalogue, spec.sustain_s.value_or(0)));
}

// Finds a result that is another's under a new name, and a loop over the nodes that stayed on one of them.
class Originals {
 public:
  explicit Originals(const Machine* offer) {
    if (const auto run = offer != nullptr ? run_of(*offer) : std::nullopt) runs_.emplace(*run, "the offer");
  }

  // Returns a clause if `node` shares its run or a GPU with an earlier one.
  std::string take(const Machine& machine, const std::string& node) {
    if (const auto run = run_of(machine)) {
      if (const std::string& first = runs_.emplace(*run, node).first->second; first != node)
        return fmt::format("{} has the same samples as {}", machine.name, first);
    }
    for (const GpuRecord& gpu : machine.record.gpus) {
      if (!gpu.uuid || gpu.uuid->empty()) continue;
      if (const std::string& first = gpus_.emplace(*gpu.uuid, node).first->second; first != node)
        return fmt::format("{} has the same GPU as {}", machine.name, first);
    }
    return "";
  }

 private:
  using Run = std::pair<std::string, std::vector<double>>;

  // Nodes may start in the same second, but then their times differ.
  static std::optional<Run> run_of(const Machine& machine) {
    const std::optional<std::string>& started = machine.sources[0].started;
    if (!started) return std::nullopt;
    Run run{*started, {}};
    for (const Case& one : machine.cases)
      std::ranges::copy(one.total.samples, std::back_inserter(run.second));
    return run.second.empty() ? std::nullopt : std::optional(run);
  }

  std::map<Run, std::string> runs_;
  std::map<std::string, std::string> gpus_;
};

}  // namespace

bool Capacity::falls_short() const { return share.high < 1 || (nodes < offered_nodes && share.value < 1); }

std::string Capacity::summary() const {
  // Rounded down, so that a shortfall never reads as 100%.
  const auto percent = [](double fraction) { return std::floor(100 * fraction + 1e-9); };
  return fmt::format("{} node{} can do {}% of the spec's jobs ({}% to {}%){}", nodes, nodes == 1 ? "" : "s",
                     percent(share.value), percent(share.low), percent(share.high),
                     offered_nodes ? fmt::format(", and the offer's rates call for {}", *offered_nodes) : "");
}

Capacity capacity_of(const Spec& spec, const std::vector<Machine>& machines, const Catalogue& catalogue,
                     const Machine* offer) {
  Capacity capacity;
  const NodeList list(spec.nodes);
  std::map<std::string, Estimate> shares;
  std::set<std::string> repeated;
  Originals originals(offer);
  for (const Machine& machine : machines) {
    const std::optional<std::string> node = spec.nodes.empty() ? host_of(machine) : list.entry_for(machine);
    if (!node) {
      capacity.unlisted.push_back(machine.name);
      continue;
    }
    if (std::string clause = originals.take(machine, *node); !clause.empty()) {
      capacity.copies.push_back(std::move(clause));
      continue;
    }
    Estimate share;
    if (const auto load = load_on(machine, spec, catalogue))
      share = {.value = 1 / load->value, .low = 1 / load->high, .high = 1 / load->low};
    const auto [kept, is_new] = shares.emplace(*node, share);
    if (!is_new) repeated.insert(*node);
    if (share.value < kept->second.value) kept->second = share;
  }
  capacity.nodes = static_cast<int>(shares.size());
  capacity.repeated = {repeated.begin(), repeated.end()};
  for (const auto& [node, share] : shares) {
    capacity.share.value += share.value;
    capacity.share.low += share.low;
    capacity.share.high += share.high;
  }
  if (const auto load = offer != nullptr ? load_on(*offer, spec, catalogue) : std::nullopt)
    capacity.offered_nodes = whole_nodes(load->value);
  return capacity;
}

}  // namespace reprise
