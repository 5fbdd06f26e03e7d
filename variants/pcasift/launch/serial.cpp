#include "variants/pcasift/launch/workload.hpp"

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

const RegisterVariant<LaunchOverhead, Serial> registration{{
    .name = "serial",
    .description = "a call of an empty function for each block",
    .needs = Needs::OneThread,
}};

}  // namespace
}  // namespace reprise::pcasift
