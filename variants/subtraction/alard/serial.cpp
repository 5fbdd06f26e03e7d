#include "variants/subtraction/cpu/plain_steps.hpp"

namespace reprise::subtraction {
namespace {

struct Serial : PlainSteps {
  explicit Serial(const Setup<Subtraction>& setup) : PlainSteps(setup, /*parallel=*/false) {}
};

const RegisterVariant<Subtraction, Serial> registration{{
    .name = "serial",
    .description = "the HOTPANTS algorithm as plain loops on one core",
    .needs = Needs::OneThread,
    .follows = "Algorithm 1",
}};

}  // namespace
}  // namespace reprise::subtraction
