#pragma once

#include <optional>

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"

namespace reprise {

/// Describes this machine, and measures the ceilings of the host and, if `with_gpu` is set, of GPU `device`.
MachineRecord describe_machine(int device, bool with_gpu);

/// The least time in which the ceilings allow a passed case's work to be done, on the processors that the
/// case uses.
std::optional<Floor> floor_of(const Case& measured, const Ceilings& ceilings);

}  // namespace reprise
