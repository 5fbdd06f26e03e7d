#include "variants/minkowski/analysis/on_cpu.hpp"
#include "variants/minkowski/cpu/plain.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = OnCpu<PlainAnalysis, /*parallel=*/true>;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "openmp",
    .description = "the same loops, with rows shared among threads",
    .needs = Needs::Threads,
    .follows = "Multicore Implementation",
}};

}  // namespace
}  // namespace reprise::minkowski
