// Strips of cells (cpu/strips.hpp), converted to fp64 once and correlated in vector registers. The
// multiply-add units are the bound.
#include "variants/subtraction/convolution/factories.hpp"
#include "variants/subtraction/convolution/workload.hpp"
#include "variants/subtraction/cpu/strips.hpp"

namespace reprise::subtraction {
namespace {

struct CpuTuned : Variant<Convolution> {
  explicit CpuTuned(const Setup<Convolution>& /*setup*/) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("convolve");
    const Geometry& geometry = input.geometry;
    const std::vector<double> collapsed = collapse_basis(geometry, input.basis_view(), input.solution.data());
#pragma omp parallel
    {
      HostStrip strip(geometry, collapsed);
      std::vector<double> tile = strip.make_tile<double>();
      std::vector<double> sums = tile;
#pragma omp for nowait
      for (int y = 0; y < geometry.height; ++y)
        geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { output.image.pixels[i] = 0; });
#pragma omp for schedule(dynamic, 2)
      for (int k = 0; k < HostStrip::count(geometry); ++k) {
        strip.move_to(k);
        strip.for_input_rows([&](std::ptrdiff_t at, std::size_t first, int count) {
          std::copy_n(&input.image.pixels[first], count, &tile[at]);
        });
        for (int cell = strip.cells.first; cell < strip.cells.last; ++cell)
          strip.correlate(cell, sums, tile, strip.make_kernel(cell));
        for (int y = strip.rows.first; y < strip.rows.last; ++y) {
          std::copy_n(&sums[strip.offset(strip.columns.first, y)], strip.columns.size(),
                      &output.image.at(strip.columns.first, y));
        }
      }
    }
  }
};

}  // namespace

std::unique_ptr<Variant<Convolution>> tuned_on_cpu(const Setup<Convolution>& setup) {
  return std::make_unique<CpuTuned>(setup);
}

}  // namespace reprise::subtraction
