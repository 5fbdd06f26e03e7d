#include "variants/subtraction/gpu/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

struct Cuda : PaperSteps {
  explicit Cuda(const Setup<Subtraction>& setup) : PaperSteps(setup, {}) {}
};

const RegisterVariant<Subtraction, Cuda> registration{{
    .name = "cuda",
    .description = "kernels W, Q, B, M, B2, kernel and convolution, with the rest on one core",
    .needs = Needs::Gpu,
    .follows = "CUDA-HOTPANTS",
}};

}  // namespace
}  // namespace reprise::subtraction
