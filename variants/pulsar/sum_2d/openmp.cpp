#include "variants/pulsar/sum/on_cpu.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::pulsar {
namespace {

const RegisterVariant<HarmonicSum2d, PlainOnCpu<HarmonicSum2d, true>> registration{{
    .name = "openmp",
    .description = "serial, with the cells shared between threads",
    .needs = Needs::Threads,
    .follows = "CPU vs GPU",
}};

}  // namespace
}  // namespace reprise::pulsar
