// A variant of a workload that reprise has.
#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

struct InTwoHalves : Variant<Convolution> {
  explicit InTwoHalves(const Setup<Convolution>& /*setup*/) {}  // One-time work goes here.

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("convolve");
    for (const int half : {0, 1})
      convolve_plainly(input, output, input.geometry.band(half, 2), /*parallel=*/true);
  }
};

const RegisterVariant<Convolution, InTwoHalves> registration{{
    .name = "two-halves",
    .description = "the upper half, then the lower",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::subtraction
