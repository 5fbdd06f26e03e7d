// The variants of `image-gradient`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pcasift/gradient/factories.hpp"

namespace reprise::pcasift {
namespace {

void clear_rim(Image<float>& image) {
  for (int x = 0; x < image.width; ++x) image.at(x, 0) = image.at(x, image.height - 1) = 0;
  for (int y = 0; y < image.height; ++y) image.at(0, y) = image.at(image.width - 1, y) = 0;
}

template <bool RowsOutside, bool Parallel>
struct Loops : Variant<ImageGradient> {
  explicit Loops(const Setup<ImageGradient>& /*setup*/) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("differentiate");
    clear_rim(output.dx);
    clear_rim(output.dy);
#pragma omp parallel for if (Parallel)
    for (int outer = 1; outer < (RowsOutside ? input.height : input.width) - 1; ++outer) {
      for (int inner = 1; inner < (RowsOutside ? input.width : input.height) - 1; ++inner) {
        const int x = RowsOutside ? inner : outer;
        const int y = RowsOutside ? outer : inner;
        output.dx.at(x, y) = input.at(x + 1, y) - input.at(x - 1, y);
        output.dy.at(x, y) = input.at(x, y + 1) - input.at(x, y - 1);
      }
    }
  }
};

void add_gradient_variants(Ladder<ImageGradient>& ladder) {
  ladder.add(
      {.name = "serial", .description = "row after row", .needs = Needs::OneThread, .follows = "Listing 4"},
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
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return differentiate_in_square_blocks(setup); });
  ladder.add_cuda(
      {.name = "cuda-naive-1d", .description = "cuda-naive in blocks of 256 by 1", .needs = Needs::Gpu},
      [](const auto& setup) { return differentiate_in_line_blocks(setup); });
  ladder.add_cuda({.name = "cuda-loop-swap",
                   .description = "cuda-naive with neighbouring threads going down a column",
                   .needs = Needs::Gpu},
                  [](const auto& setup) { return differentiate_down_columns(setup); });
  ladder.add_cuda({.name = "cuda-shared",
                   .description = "overlapping tiles of 16 by 16 in shared memory",
                   .needs = Needs::Gpu,
                   .follows = "Listing 3"},
                  [](const auto& setup) { return differentiate_in_shared_memory(setup); });
}

const Ladder<ImageGradient> gradient_ladder(add_gradient_variants);

}  // namespace
}  // namespace reprise::pcasift
