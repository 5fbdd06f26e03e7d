#include "variants/subtraction/convolution/paper.cuh"

namespace reprise::subtraction {
namespace {

using Implementation = PaperConvolution<Change::None>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "cuda-shared",
    .description = "a thread for each pixel, with the cell in shared memory and 1-D blocks",
    .needs = Needs::Gpu,
    .follows = "Algorithm 2",
}};

}  // namespace
}  // namespace reprise::subtraction
