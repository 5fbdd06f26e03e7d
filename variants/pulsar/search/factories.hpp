// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// Every step by its definition, on one thread or on all.
std::unique_ptr<SearchSteps> plain_search(const PulsarSearch::Input& input, bool parallel);
/// Kernels with a thread for each output value.
std::unique_ptr<SearchSteps> naive_search(const PulsarSearch::Input& input);

}  // namespace reprise::pulsar
