#include "variants/minkowski/diffusion/on_cpu.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PlainDiffusion</*Parallel=*/true>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "openmp",
    .description = "the same loops, with rows shared among threads",
    .needs = Needs::Threads,
    .follows = "Multicore Implementation",
}};

}  // namespace
}  // namespace reprise::minkowski
