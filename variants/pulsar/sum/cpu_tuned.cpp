#include "variants/pulsar/sum/on_cpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum, FastOnCpu<HarmonicSum>> registration{{
    .name = "cpu-tuned",
    .description = "upper bounds in bytes pick the few cells worth summing, on all threads",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::pulsar
