// The whole report on a few machines.
#pragma once

#include "reports/comparison.hpp"
#include "reports/reproduction.hpp"

namespace reprise {

/// A machine's cases for a paper, at whichever of its sizes the machine has more of.
Witness witness_of(const Machine& machine, const Paper& paper, const Catalogue& catalogue);

/// Experiments that no machine has cases for are left out.
Document report_on(const std::vector<Machine>& machines, std::vector<Paper> papers,
                   const Catalogue& catalogue, const ComparisonSettings& settings = {});

}  // namespace reprise
