#include "variants/pulsar/cpu/fast_steps.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<PulsarSearch, Searching<FastSteps>> registration{{
    .name = "cpu-tuned",
    .description = "vector code for every step, and screened sums",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::pulsar
