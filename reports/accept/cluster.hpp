// Finds the odd ones among many nodes that should be alike, by holding each to the median node.
#pragma once

#include "reports/common/machines.hpp"

namespace reprise {

/// One case, on every node that timed it. It points into the machines that were examined.
struct CaseSpread {
  struct Run {
    const Machine* node = nullptr;
    const Case* measured = nullptr;
    double seconds = 0;
  };

  std::string name;
  std::vector<Run> runs;                             ///< The fastest first.
  SustainMethod method = SustainMethod::OneAtATime;  ///< That of most of their sustained runs.

  /// The median run. Of two middle ones it is the faster, so that of only two nodes the slow one stands out.
  [[nodiscard]] const Run& typical() const { return runs[(runs.size() - 1) / 2]; }
  /// These return a figure of the sustained runs by `method`, from each node that has it, in ascending order.
  [[nodiscard]] std::vector<double> sustained_rates() const;
  [[nodiscard]] std::vector<double> sustained_values(std::optional<double> SustainedRun::* figure) const;
};

enum class NodeFault : char { Wrong, Missing, Incomplete, Slow, Slowing, Different, Inconsistent };

std::string to_string(NodeFault fault);

struct FaultFindings {
  std::string first;  ///< The first finding, in words.
  int count = 0;
};

struct ClusterHealth {
  double tolerance = 0;
  bool has_node_list = false;  ///< Without a list of the expected nodes, a missing one cannot be seen.
  std::vector<CaseSpread> spreads;
  std::map<std::pair<NodeFault, std::string>, FaultFindings> faults;  ///< By their kind and the node's name.
  std::vector<std::string> caveats;

  [[nodiscard]] std::size_t nodes_with(NodeFault fault) const;
};

/// A node is slow if it is behind the median node by more than the fraction `tolerance`.
ClusterHealth examine_cluster(const std::vector<Machine>& nodes, const std::vector<std::string>& expected,
                              double tolerance);

}  // namespace reprise
