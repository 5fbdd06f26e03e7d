#include "variants/minkowski/diffusion/on_cpu.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PlainDiffusion</*Parallel=*/false>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "serial",
    .description = "simulation and analysis in plain loops on one core",
    .needs = Needs::OneThread,
}};

}  // namespace
}  // namespace reprise::minkowski
