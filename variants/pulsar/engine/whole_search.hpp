// The search as a user gets it, whether of a file or of a caller's array.
#pragma once

#include "variants/pulsar/engine/peeling.hpp"

namespace reprise::pulsar {

/// These two decide between the CPU and the GPU.
double one_core_seconds(const SearchPlan& plan);
constexpr double gpu_start_s = 0.8;

/// Calls list_pulsars(), and adds notes on what that did.
PulsarSearch::Output search_whole(PulsarSearch::Input& input, const RunSearch& run,
                                  std::vector<std::string>& notes, const FindingObserver& observe = {});

}  // namespace reprise::pulsar
