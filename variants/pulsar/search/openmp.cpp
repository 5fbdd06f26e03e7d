#include "variants/pulsar/cpu/plain_steps.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<PulsarSearch, Searching<PlainSteps, true>> registration{{
    .name = "openmp",
    .description = "serial, with each step shared between threads",
    .needs = Needs::Threads,
    .follows = "Where it fits in",
}};

}  // namespace
}  // namespace reprise::pulsar
