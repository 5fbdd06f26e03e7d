#include "variants/minkowski/analysis/on_cpu.hpp"
#include "variants/minkowski/cpu/plain.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = OnCpu<PlainAnalysis, /*parallel=*/false>;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "serial",
    .description = "plain loops on one core",
    .needs = Needs::OneThread,
}};

}  // namespace
}  // namespace reprise::minkowski
