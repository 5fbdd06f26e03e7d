// Lays out as documents what claims/, compare/ and accept/ have computed.
#pragma once

#include "reports/accept/cluster.hpp"
#include "reports/claims/reproduction.hpp"
#include "reports/compare/comparison.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// The whole report on a few machines. It leaves out the experiments that none of them ran.
Document report_on(const std::vector<Machine>& machines, std::vector<Paper> papers,
                   const Catalogue& catalogue, const ComparisonSettings& settings = {});

/// The report on many nodes: their faults, and the spread of each case.
Document report_on_cluster(const std::vector<Machine>& nodes, const ClusterHealth& health);

// The sections of report_on(). `level` is that of a section's highest headings.

/// Adds the number of each verdict for each paper and machine, and then every claim's verdict.
void add_verdict_summary(Document& document, const std::vector<Reproduction>& reproductions);

/// Adds every table of a paper, published beside measured, with its figures, claims and errata.
void add_reproduction(Document& document, const Reproduction& reproduction, int level);

void add_comparison(Document& document, const Comparison& comparison, int level);

/// Adds, for each workload, its pictures and its longest ladder on each machine.
void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue);

/// Adds the cases that loaded a whole node, if there are any.
void add_sustained_runs(Document& document, const std::vector<Machine>& machines);

}  // namespace reprise
