// Sets each time of a table against the floor of the machine that made it. The paper's floors come from the
// data sheets of its hardware, and never from its times.
#pragma once

#include "harness/results/machine_record.hpp"
#include "reports/claims/evidence.hpp"

namespace reprise {

/// The least time that the paper's processors need for `work`, if used as the case uses this machine's. It is
/// empty if the paper has no data sheet for one of them.
std::optional<double> published_floor(const Case& passed, const Work& work, const Paper& paper,
                                      const CaseRecipe& recipe);

/// The floor divided by the time, so that 1 is the most that a machine allows.
struct FloorShares {
  std::optional<double> published;
  std::optional<Estimate> measured;
};

/// A cell has shares if it is one time of one case, and that time's work has been counted.
FloorShares floor_shares(const Cell& cell, const std::string& unit, const Paper& paper,
                         const Evidence& evidence, const MachineRecord& machine);

}  // namespace reprise
