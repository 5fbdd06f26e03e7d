#pragma once

#include "harness/registry.hpp"

namespace reprise::subtraction {

/// `reprise subtract FRAME... --template FILE`, for the workload's sustained runs.
std::unique_ptr<BatchCommand> open_subtract_command(const InputRequest& request);

}  // namespace reprise::subtraction
