#pragma once

#include "reports/catalogue.hpp"
#include "reports/document.hpp"
#include "reports/machines.hpp"

namespace reprise {

/// For each workload: its pictures, and on the problem that has the most variants, the steps from serial to
/// tuned.
void add_ladders(Document& document, const std::vector<Machine>& machines, const Catalogue& catalogue);

/// The cases that loaded a whole node, if there are any.
void add_sustained_runs(Document& document, const std::vector<Machine>& machines);

}  // namespace reprise
