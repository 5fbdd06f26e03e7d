#pragma once

#include "harness/registry.hpp"
#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

/// What the workload's parameters ask of a search of this observation.
SearchSettings workload_settings(const Parameters& parameters, const Observation& observation);

/// `reprise search FILE... --out FOLDER`, for the workload's sustained runs.
std::unique_ptr<BatchCommand> open_search_command(const InputRequest& request);

}  // namespace reprise::pulsar
