#include "variants/pcasift/gradient/workload.hpp"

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

const RegisterVariant<ImageGradient, Loops<true, false>> serial{{
    .name = "serial",
    .description = "row after row",
    .needs = Needs::OneThread,
    .follows = "Listing 4",
}};

const RegisterVariant<ImageGradient, Loops<false, false>> loop_swap{{
    .name = "serial-loop-swap",
    .description = "column after column",
    .needs = Needs::OneThread,
}};

const RegisterVariant<ImageGradient, Loops<true, true>> openmp{{
    .name = "openmp",
    .description = "rows shared between threads",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::pcasift
