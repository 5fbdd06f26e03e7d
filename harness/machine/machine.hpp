#pragma once

#include "harness/results/machine_record.hpp"

namespace reprise {

/// Describes this machine, and measures the ceilings of the host and, if `with_gpu` is set, of GPU `device`.
MachineRecord describe_machine(int device, bool with_gpu);

}  // namespace reprise
