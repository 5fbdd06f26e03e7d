#include "variants/subtraction/cpu/plain_steps.hpp"

namespace reprise::subtraction {
namespace {

struct OpenMp : PlainSteps {
  explicit OpenMp(const Setup<Subtraction>& setup) : PlainSteps(setup, /*parallel=*/true) {}
};

const RegisterVariant<Subtraction, OpenMp> registration{{
    .name = "openmp",
    .description = "the same loops, with stamps and cells shared among threads",
    .needs = Needs::Threads,
    .follows = "OpenMP-HOTPANTS",
}};

}  // namespace
}  // namespace reprise::subtraction
