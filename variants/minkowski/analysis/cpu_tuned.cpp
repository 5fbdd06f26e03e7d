#include "variants/minkowski/analysis/on_cpu.hpp"
#include "variants/minkowski/cpu/fast.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = OnCpu<FastAnalysis>;

const RegisterVariant<Minkowski, Implementation> registration{{
    .name = "cpu-tuned",
    .description = "vector comparisons, and 64 uniform cells counted at once",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::minkowski
