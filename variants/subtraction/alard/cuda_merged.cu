#include "variants/subtraction/gpu/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

struct CudaMerged : PaperSteps {
  explicit CudaMerged(const Setup<Subtraction>& setup) : PaperSteps(setup, {.merge_kernels = true}) {}
};

const RegisterVariant<Subtraction, CudaMerged> registration{{
    .name = "cuda-merged",
    .description = "cuda with Q and B, M and B2, and kernel and convolution each in one launch",
    .needs = Needs::Gpu,
    .follows = "Section III.B, combining kernel programs",
}};

}  // namespace
}  // namespace reprise::subtraction
