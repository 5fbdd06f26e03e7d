#include "variants/minkowski/analysis/on_gpu.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = WithHistogram<count_in_2d_blocks>;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "cuda-shared-2d",
    .description = "cuda-shared with blocks of 8 x 8 rows",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::minkowski
