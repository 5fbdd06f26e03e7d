// Output that other programs read.
#pragma once

#include "reports/accept/acceptance.hpp"
#include "reports/accept/sizing.hpp"
#include "reports/compare/gate.hpp"
#include "reports/compare/history.hpp"

namespace reprise {

/// docs/comparing.md describes the keys.
std::string render_json(const Comparison& comparison, const GateOutcome& gate,
                        const std::optional<History>& history, const Json& more);

/// The keys that --spec adds to that. docs/tenders.md describes them.
Json sizing_json(const Spec& spec, const Sizing& sizing);

/// docs/regressions.md describes the keys.
Json history_json(const History& history);

/// Gives a spec from spec_from() in the form that read_spec() reads.
std::string render_json(const Spec& spec);

/// Gives JUnit XML, with one test suite for each node.
std::string render_junit(const std::vector<NodeTests>& nodes);

}  // namespace reprise
