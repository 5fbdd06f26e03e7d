#include "variants/subtraction/convolution/paper.cuh"

namespace reprise::subtraction {
namespace {

using Implementation = PaperConvolution<Change::ThreadsSwapped>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "cuda-thread-swap",
    .description = "cuda-shared with neighbouring threads down a column",
    .needs = Needs::Gpu,
    .follows = "Algorithm 5",
}};

}  // namespace
}  // namespace reprise::subtraction
