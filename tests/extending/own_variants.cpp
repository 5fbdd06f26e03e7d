// Variants as the manual tells a user to write them, with only the headers that it names.
#include "variants/subtraction/cpu/plain_steps.hpp"

namespace {

using namespace reprise;
using namespace reprise::subtraction;

struct InTwoBands : PlainSteps {
  explicit InTwoBands(const Setup<Subtraction>& setup) : PlainSteps(setup, /*parallel=*/true) {}

  void convolve(Side side, Output& output) override {
    for (const int half : {0, 1}) convolve_band(side, output, geometry.band(half, 2));
    ++convolutions;
  }
  [[nodiscard]] Metrics metrics() const override { return {{"convolutions", convolutions}}; }

  int convolutions = 0;
};

const RegisterVariant<Subtraction, InTwoBands> registration{
    {.name = "two-bands", .description = "convolves one half after the other", .needs = Needs::Threads}};

}  // namespace
