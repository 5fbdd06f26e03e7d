#include "variants/pulsar/sum/on_cpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum, PlainOnCpu<HarmonicSum, false>> registration{{
    .name = "serial",
    .description = "one cell after another, by the definition",
    .needs = Needs::OneThread,
    .follows = "Algorithms",
}};

}  // namespace
}  // namespace reprise::pulsar
