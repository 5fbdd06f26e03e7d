#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

using Implementation = PlainConvolution</*Parallel=*/false>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "serial",
    .description = "plain loops on one core",
    .needs = Needs::OneThread,
    .follows = "Algorithm 1, lines 21 to 23",
}};

}  // namespace
}  // namespace reprise::subtraction
