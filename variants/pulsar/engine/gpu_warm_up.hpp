#pragma once

#include <memory>

#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

/// Loads cuFFT, and onto GPU `number` the kernels that it needs for this plan, which is what makes a
/// process's first transform slow. They stay loaded while the result lives. Any thread may call this, and a
/// search may start meanwhile. It exists only in a build with CUDA. Throws Unavailable.
std::shared_ptr<void> warm_up_gpu(const SearchPlan& plan, int number);

}  // namespace reprise::pulsar
