#include "variants/pulsar/sum/on_cpu.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum2d, PlainOnCpu<HarmonicSum2d, false>> registration{{
    .name = "serial",
    .description = "one cell after another, by the definition",
    .needs = Needs::OneThread,
    .follows = "Harmonic sum",
}};

}  // namespace
}  // namespace reprise::pulsar
