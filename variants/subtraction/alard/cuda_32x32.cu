#include "variants/subtraction/gpu/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

struct Cuda32x32 : PaperSteps {
  explicit Cuda32x32(const Setup<Subtraction>& setup) : PaperSteps(setup, {.partition_rows = 32}) {}
};

const RegisterVariant<Subtraction, Cuda32x32> registration{{
    .name = "cuda-32x32",
    .description = "cuda with Q and M in partitions of 32 x 32, not 32 x 4",
    .needs = Needs::Gpu,
    .follows = "Section III.B, size of data partitioning",
}};

}  // namespace
}  // namespace reprise::subtraction
