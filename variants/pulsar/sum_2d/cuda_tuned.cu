#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum2d, ScreenedOnGpu<HarmonicSum2d>> registration{{
    .name = "cuda-tuned",
    .description = "upper bounds in bytes pick the few cells worth summing",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pulsar
