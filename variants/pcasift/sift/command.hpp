#pragma once

#include "harness/registry.hpp"

namespace reprise::pcasift {

/// `reprise features FOLDER --out FOLDER`, for the workload's sustained runs.
std::unique_ptr<BatchCommand> open_features_command(const InputRequest& request);

}  // namespace reprise::pcasift
