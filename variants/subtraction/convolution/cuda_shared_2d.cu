#include "variants/subtraction/convolution/paper.cuh"

namespace reprise::subtraction {
namespace {

using Implementation = PaperConvolution<Change::TwoDimensions>;

const RegisterVariant<Convolution, Implementation> registration{{
    .name = "cuda-shared-2d",
    .description = "cuda-shared with blocks of 21 x 21",
    .needs = Needs::Gpu,
    .follows = "Section III.B, number of dimensions",
}};

}  // namespace
}  // namespace reprise::subtraction
