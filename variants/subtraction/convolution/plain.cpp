#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {

void convolve_plainly(const Convolution::Input& input, Convolution::Output& output, Range band,
                      bool parallel) {
  const Geometry& geometry = input.geometry;
  const int width = geometry.kernel_width();
  const Range all_rows = geometry.rows_of(band);
  for (int y = all_rows.first; y < all_rows.last; ++y) {
    geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { output.image.pixels[i] = 0; });
  }
#pragma omp parallel if (parallel)
  {
    std::vector<double> kernel(geometry.taps());
#pragma omp for collapse(2) schedule(dynamic, 4)
    for (int cell_y = band.first; cell_y < band.last; ++cell_y) {
      for (int cell_x = 0; cell_x < geometry.cells_x(); ++cell_x) {
        make_kernel(geometry, input.basis_view(), input.solution.data(), geometry.cell_centre(cell_x, cell_y),
                    kernel.data());
        const Range columns = geometry.cell_columns(cell_x);
        const Range rows = geometry.cell_rows(cell_y);
        for (int y = rows.first; y < rows.last; ++y) {
          for (int x = columns.first; x < columns.last; ++x) {
            double sum = 0;
            for (int j = 0; j < width; ++j) {
              const float* window = &input.image.at(x - geometry.r, y - geometry.r + j);
              for (int i = 0; i < width; ++i) sum += window[i] * kernel[j * width + i];
            }
            output.image.at(x, y) = static_cast<float>(sum);
          }
        }
      }
    }
  }
}

}  // namespace reprise::subtraction
