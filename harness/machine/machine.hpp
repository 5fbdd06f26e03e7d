#pragma once

#include <optional>

#include "harness/results/result_file.hpp"

namespace reprise {

/// The `machine` object of a result file, with the ceilings of the host and of GPU `device` measured now.
Json describe_machine(int device, bool with_gpu);

/// The least time in which `machine` could do a passed case's work, on the processors that the case uses.
std::optional<Floor> floor_of(const Case& measured, const Json& machine);

}  // namespace reprise
