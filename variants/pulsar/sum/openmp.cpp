#include "variants/pulsar/sum/on_cpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum, PlainOnCpu<HarmonicSum, true>> registration{{
    .name = "openmp",
    .description = "serial, with the cells shared between threads",
    .needs = Needs::Threads,
    .follows = "CPU vs GPU",
}};

}  // namespace
}  // namespace reprise::pulsar
