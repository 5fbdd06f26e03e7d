// The variants of `launch-overhead`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pcasift/launch/factories.hpp"

namespace reprise::pcasift {
namespace {

struct Serial : Variant<LaunchOverhead> {
  explicit Serial(const Setup<LaunchOverhead>& /*setup*/) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    void (*volatile const empty)() = [] {};  // Volatile, or the calls would be optimised away.
    for (std::size_t k = 0; k < input.blocks.size(); ++k) {
      const auto scope = stages.scope(input.blocks[k].stage.c_str());
      std::uint64_t calls = 0;
      for (; calls < std::uint64_t{1} * input.grid * input.grid; ++calls) empty();
      output.counted[k] = calls * input.blocks[k].threads * input.worth;
    }
  }
};

void add_launch_variants(Ladder<LaunchOverhead>& ladder) {
  ladder.add({.name = "serial",
              .description = "a call of an empty function for each block",
              .needs = Needs::OneThread},
             [](const auto& setup) { return std::make_unique<Serial>(setup); });
  ladder.add_cuda(
      {.name = "cuda", .description = "blocks of x by 1", .needs = Needs::Gpu, .follows = "Figure 4"},
      [](const auto& setup) { return blocks_of_one_row(setup); });
  ladder.add_cuda(
      {.name = "cuda-2d", .description = "blocks of x/2 by 2", .needs = Needs::Gpu, .follows = "Section 4.2"},
      [](const auto& setup) { return blocks_of_two_rows(setup); });
}

const Ladder<LaunchOverhead> launch_ladder(add_launch_variants);

}  // namespace
}  // namespace reprise::pcasift
