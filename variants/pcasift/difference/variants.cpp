// The variants of `image-difference`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pcasift/difference/factories.hpp"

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

void add_difference_variants(Ladder<ImageDifference>& ladder) {
  ladder.add(
      {.name = "serial", .description = "row after row", .needs = Needs::OneThread, .follows = "Listing 2"},
      [](const auto& setup) {
        return std::make_unique<Loops</*RowsOutside=*/true, /*Parallel=*/false>>(setup);
      });
  ladder.add({.name = "serial-loop-swap", .description = "column after column", .needs = Needs::OneThread},
             [](const auto& setup) {
               return std::make_unique<Loops</*RowsOutside=*/false, /*Parallel=*/false>>(setup);
             });
  ladder.add({.name = "openmp", .description = "rows shared between threads", .needs = Needs::Threads},
             [](const auto& setup) {
               return std::make_unique<Loops</*RowsOutside=*/true, /*Parallel=*/true>>(setup);
             });
  ladder.add_cuda({.name = "cuda-naive",
                   .description = "a thread for each pixel, in blocks of 16 by 16",
                   .needs = Needs::Gpu,
                   .follows = "Listing 1"},
                  [](const auto& setup) { return subtract_in_square_blocks(setup); });
  ladder.add_cuda(
      {.name = "cuda-naive-1d", .description = "cuda-naive in blocks of 256 by 1", .needs = Needs::Gpu},
      [](const auto& setup) { return subtract_in_line_blocks(setup); });
  ladder.add_cuda({.name = "cuda-loop-swap",
                   .description = "cuda-naive with neighbouring threads going down a column",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return subtract_down_columns(setup); });
  ladder.add_cuda({.name = "cuda-shared",
                   .description = "cuda-naive with the pixels staged in shared memory",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return subtract_in_shared_memory(setup); });
}

const Ladder<ImageDifference> difference_ladder(add_difference_variants);

}  // namespace
}  // namespace reprise::pcasift
