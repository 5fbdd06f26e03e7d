#include "variants/minkowski/analysis/on_gpu.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = WithHistogram<count_with_loops_swapped>;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "cuda-loop-swap",
    .description = "cuda-shared with threads along x, each walking along z",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::minkowski
