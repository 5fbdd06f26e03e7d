#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

using Implementation = PlainConvolution</*Parallel=*/true>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "openmp",
    .description = "the same loops, with cells shared among threads",
    .needs = Needs::Threads,
    .follows = "OpenMP-HOTPANTS",
}};

}  // namespace
}  // namespace reprise::subtraction
