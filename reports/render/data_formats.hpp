// Output that other programs read.
#pragma once

#include "reports/accept/acceptance.hpp"
#include "reports/compare/comparison.hpp"

namespace reprise {

/// docs/comparing.md describes the keys.
std::string render_json(const Comparison& comparison);

/// Gives a spec from spec_from() in the form that read_spec() reads.
std::string render_json(const Spec& spec);

/// Gives JUnit XML, with one test suite for each node.
std::string render_junit(const std::vector<NodeTests>& nodes);

}  // namespace reprise
