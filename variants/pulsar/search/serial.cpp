#include "variants/pulsar/cpu/plain_steps.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<PulsarSearch, Searching<PlainSteps, false>> registration{{
    .name = "serial",
    .description = "every step by its definition, with FFTW",
    .needs = Needs::OneThread,
    .follows = "Where it fits in",
}};

}  // namespace
}  // namespace reprise::pulsar
