#include "variants/pulsar/gpu/fast_steps.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<PulsarSearch, Searching<FastGpuSteps>> registration{{
    .name = "cuda-tuned",
    .description = "cuda with packed dedispersion, folded templates and screened sums",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pulsar
