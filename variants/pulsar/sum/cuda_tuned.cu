#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum, ScreenedOnGpu<HarmonicSum>> registration{{
    .name = "cuda-tuned",
    .description = "upper bounds in bytes pick the few cells worth summing",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pulsar
