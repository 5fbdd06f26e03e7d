// Holds each node of a delivery to a spec.
#pragma once

#include "reports/accept/spec.hpp"

namespace reprise {

struct AcceptanceTest {
  std::string name;
  std::string miss;  ///< How the node missed the test; empty if it passed.
};

struct NodeTests {
  std::string node;
  std::vector<AcceptanceTest> tests;
  std::string host;  ///< The same for all results of one node.
};

/// Why nothing that the result says may be relied on: the machine's own reasons, and a commit other than the
/// spec's.
std::vector<std::string> reasons_to_distrust(const Spec& spec, const Machine& machine);

std::vector<AcceptanceTest> test_node(const Spec& spec, const Machine& machine, const Catalogue& catalogue);

/// The vendor's result, whose hardware and rates each delivered node must have.
struct Promise {
  const Machine* offer = nullptr;
  std::optional<double>
      tolerance;  ///< The fraction by which a rate may fall short, in place of the runs' noise.
};

/// Returns an entry for each machine, and one for each of the spec's nodes that has no result. Throws
/// InputError if the offer has no sound rate for one of the jobs.
std::vector<NodeTests> test_nodes(const Spec& spec, const std::vector<Machine>& machines,
                                  const Catalogue& catalogue, const Promise& promise);

/// Returns a spec that lets a node be worse than `reference` by the fraction `tolerance`. Throws InputError
/// if one of the reference's cases failed.
Spec spec_from(const Machine& reference, double tolerance);

}  // namespace reprise
