#include "variants/subtraction/gpu/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

struct CudaRealloc : PaperSteps {
  explicit CudaRealloc(const Setup<Subtraction>& setup) : PaperSteps(setup, {.reuse_buffers = false}) {}
};

const RegisterVariant<Subtraction, CudaRealloc> registration{{
    .name = "cuda-realloc",
    .description = "cuda with working memory allocated and freed in every step",
    .needs = Needs::Gpu,
    .follows = "Section III.B, reuse of global memory",
}};

}  // namespace
}  // namespace reprise::subtraction
