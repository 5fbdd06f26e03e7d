#include "variants/subtraction/gpu/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

struct CudaRealloc : PaperSteps {
  explicit CudaRealloc(const Setup<Subtraction>& setup) : PaperSteps(setup, {.reuse_buffers = false}) {}
};

const RegisterVariant<Subtraction, CudaRealloc> registration{{
    .name = "cuda-realloc",
    .description = "cuda with each step's scratch allocated and freed in it; images, W and Q stay",
    .needs = Needs::Gpu,
    .follows = "Section III.B, reuse of global memory",
}};

}  // namespace
}  // namespace reprise::subtraction
