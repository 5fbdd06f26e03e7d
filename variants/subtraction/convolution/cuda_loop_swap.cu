#include "variants/subtraction/convolution/paper.cuh"

namespace reprise::subtraction {
namespace {

using Implementation = PaperConvolution<Change::LoopsSwapped>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "cuda-loop-swap",
    .description = "cuda-shared with its two loops exchanged",
    .needs = Needs::Gpu,
    .follows = "Algorithm 4",
}};

}  // namespace
}  // namespace reprise::subtraction
