// Lays out as documents what claims/, compare/ and accept/ have computed.
#pragma once

#include "reports/accept/cluster.hpp"
#include "reports/claims/reproduction.hpp"
#include "reports/compare/comparison.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// The whole report on a few machines, with what `reproductions` found in their cases.
Document report_on(const std::vector<Machine>& machines, const std::vector<Reproduction>& reproductions,
                   const Catalogue& catalogue, const ComparisonSettings& settings = {});

/// The report on many nodes: their faults, and the spread of each case.
Document report_on_cluster(const std::vector<Machine>& nodes, const ClusterHealth& health);

// The sections of report_on(). `level` is that of a section's highest headings.

/// Adds a paper's claims with their verdicts, and then every table, published beside measured, with its
/// figures, the evidence for its claims, and its errata. `number` tells the paper's anchors from those of the
/// others.
void add_reproduction(Document& document, const Reproduction& reproduction, std::size_t number, int level);

void add_comparison(Document& document, const Comparison& comparison, int level);

/// Adds, for each workload, its pictures and its longest ladder on each machine.
void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue,
                 bool folded);

/// Adds the cases that loaded a whole node, if there are any.
void add_sustained_runs(Document& document, const std::vector<Machine>& machines);

}  // namespace reprise
