// How fast a case could be on a machine. docs/method.md explains the method.
#pragma once

#include <optional>

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"

namespace reprise {

/// The machine's ceilings, with the GPU's arithmetic cut to the share of its multiprocessors that the case
/// has.
Ceilings ceilings_for(const CaseKey& key, const MachineRecord& machine);

/// The least time in which the ceilings allow a passed case's work to be done, on the processors that the
/// case uses.
std::optional<Floor> floor_of(const Case& measured, const Ceilings& ceilings);

}  // namespace reprise
