// Matches a cluster's results against the list of nodes that should have one.
#pragma once

#include <set>

#include "reports/common/machines.hpp"

namespace reprise {

/// Reads the names of the expected nodes from `file`. If that is empty, it reads the nodes.txt of each folder
/// among `names`. Throws InputError.
std::vector<std::string> expected_nodes(const std::string& file, const std::vector<std::string>& names);

/// The node that a result is from, in lower case.
std::string host_of(const Machine& machine);

/// A name without a domain, in the list or in a result, matches that name in any domain.
class NodeList {
 public:
  explicit NodeList(const std::vector<std::string>& names) : names_(names.begin(), names.end()) {}
  /// Throws InputError if the result has no domain, and the list has its name in several.
  [[nodiscard]] std::optional<std::string> entry_for(const Machine& machine) const;
  /// The entry that is `host` with a domain. Throws InputError if there are several.
  [[nodiscard]] std::optional<std::string> in_a_domain(const std::string& host) const;

 private:
  std::set<std::string> names_;
};

/// Returns the expected nodes that have no result, by the same rule.
std::vector<std::string> missing_nodes(const std::vector<std::string>& expected,
                                       const std::vector<Machine>& machines);

/// Returns a sentence for each thing that is no fault, but that someone should see before accepting the
/// nodes: cases that were skipped, runs that did not finish, and hosts that have several results.
std::vector<std::string> caveats_of(const std::vector<Machine>& machines);

}  // namespace reprise
