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
};

/// Returns an entry for each machine, and one for each of the spec's nodes that has no result.
std::vector<NodeTests> test_nodes(const Spec& spec, const std::vector<Machine>& machines);

/// Returns a spec that lets a node be worse than `reference` by the fraction `tolerance`. Throws InputError
/// if one of the reference's cases failed.
Spec spec_from(const Machine& reference, double tolerance);

}  // namespace reprise
