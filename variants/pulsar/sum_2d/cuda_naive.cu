#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum2d, OnGpu<HarmonicSum2d>> registration{{
    .name = "cuda-naive",
    .description = "a thread for each cell, which reads global memory",
    .needs = Needs::Gpu,
    .follows = "CPU vs GPU",
}};

}  // namespace
}  // namespace reprise::pulsar
