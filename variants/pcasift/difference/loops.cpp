#include "variants/pcasift/difference/workload.hpp"

namespace reprise::pcasift {
namespace {

template <bool RowsOutside, bool Parallel>
struct Loops : Variant<ImageDifference> {
  explicit Loops(const Setup<ImageDifference>& /*setup*/) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("subtract");
    const int width = input.first.width;
    const int height = input.first.height;
#pragma omp parallel for if (Parallel)
    for (int outer = 0; outer < (RowsOutside ? height : width); ++outer) {
      for (int inner = 0; inner < (RowsOutside ? width : height); ++inner) {
        const int x = RowsOutside ? inner : outer;
        const int y = RowsOutside ? outer : inner;
        output.difference.at(x, y) = input.first.at(x, y) - input.second.at(x, y);
      }
    }
  }
};

const RegisterVariant<ImageDifference, Loops<true, false>> serial{{
    .name = "serial",
    .description = "row after row",
    .needs = Needs::OneThread,
    .follows = "Listing 2",
}};

const RegisterVariant<ImageDifference, Loops<false, false>> loop_swap{{
    .name = "serial-loop-swap",
    .description = "column after column",
    .needs = Needs::OneThread,
}};

const RegisterVariant<ImageDifference, Loops<true, true>> openmp{{
    .name = "openmp",
    .description = "rows shared between threads",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::pcasift
