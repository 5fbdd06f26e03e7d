#include "variants/minkowski/analysis/on_gpu.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = OnGpu;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "cuda-shared",
    .description = "shuffles pack the bits; 64 threads a block, each with a row and 16-bit counters",
    .needs = Needs::Gpu,
    .follows = "GPGPU Implementation",
}};

}  // namespace
}  // namespace reprise::minkowski
