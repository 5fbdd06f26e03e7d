#pragma once

#include "variants/pulsar/gpu/search_steps.hpp"

namespace reprise::pulsar {

void add_packed_channels(const Dedispersion& job, const SearchPlan& plan, cudaStream_t stream);
void correlate_folded(const Correlation& job, cudaStream_t stream);

}  // namespace reprise::pulsar
