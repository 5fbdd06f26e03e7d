#include "variants/pulsar/gpu/steps.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<PulsarSearch, Searching<GpuSteps>> registration{{
    .name = "cuda",
    .description = "plain kernels and cuFFT; the data stays on the GPU until there are candidates",
    .needs = Needs::Gpu,
    .follows = "Where it fits in",
}};

}  // namespace
}  // namespace reprise::pulsar
