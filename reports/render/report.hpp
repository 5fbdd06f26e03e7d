// Lays out as documents what claims/, compare/ and accept/ have computed.
#pragma once

#include "reports/accept/cluster.hpp"
#include "reports/claims/reproduction.hpp"
#include "reports/compare/gate.hpp"
#include "reports/compare/history.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// The whole report on a few machines, with what `reproductions` found in their cases.
Document report_on(const std::vector<Machine>& machines, const std::vector<Reproduction>& reproductions,
                   const Catalogue& catalogue, const ComparisonSettings& settings = {},
                   const std::optional<History>& history = {});

/// The report on more runs of one machine than can stand side by side.
Document report_on_history(const History& history);

/// The report on many nodes: their faults, and the spread of each case.
Document report_on_cluster(const std::vector<Machine>& nodes, const ClusterHealth& health);

// The sections of report_on(). `level` is that of a section's highest headings.

/// Adds a paper's claims with their verdicts, and then every table, published beside measured, with its
/// figures, the evidence for its claims, and its errata. `number` tells the paper's anchors from those of the
/// others.
void add_reproduction(Document& document, const Reproduction& reproduction, std::size_t number, int level);

void add_comparison(Document& document, const Comparison& comparison, int level);

/// Adds the part of a comparison that goes case by case, and all that differs between the machines and
/// builds.
void add_changes(Document& document, const Comparison& comparison, int level);

void add_gate(Document& document, const GateOutcome& gate);
/// The sentence with which that begins. It is empty if there is no limit and no failure.
std::string summary_of(const GateOutcome& gate);

/// Adds the steps in the times of one machine's runs, and a chart for each case.
void add_history(Document& document, const History& history, int level);

void add_rooflines(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue,
                   bool folded);

/// Adds, for each workload, its pictures and its longest ladder on each machine.
void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue,
                 bool folded);

/// Adds the cases that loaded a whole node, if there are any.
void add_sustained_runs(Document& document, const std::vector<Machine>& machines);

}  // namespace reprise
