#include "variants/subtraction/convolution/paper.cuh"

namespace reprise::subtraction {
namespace {

using Implementation = PaperConvolution<Change::GlobalMemory>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "cuda-global",
    .description = "the naive form: pixels, kernel and sums all in global memory",
    .needs = Needs::Gpu,
    .follows = "Algorithm 3",
}};

}  // namespace
}  // namespace reprise::subtraction
