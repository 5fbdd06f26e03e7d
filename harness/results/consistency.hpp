// Holds the figures of a stored case against each other. That finds a careless edit or a damaged file. It
// cannot find a careful forgery, because whoever has the file can change all of it.
#pragma once

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"

namespace reprise {

/// Says in a clause what no run could have measured, or returns an empty string. The case must be as its file
/// has it, before its summaries are made afresh.
std::string contradiction_in(const Case& one, const MachineRecord& machine);

}  // namespace reprise
