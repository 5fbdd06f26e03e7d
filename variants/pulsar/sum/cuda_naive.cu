#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum, OnGpu<HarmonicSum>> registration{{
    .name = "cuda-naive",
    .description = "a thread for each cell, which reads global memory",
    .needs = Needs::Gpu,
    .follows = "CPU vs GPU",
}};

}  // namespace
}  // namespace reprise::pulsar
