#include "variants/subtraction/cpu/plain_steps.hpp"

#include <numeric>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/cpu/search.hpp"

namespace reprise::subtraction {

std::optional<Sky> PlainSteps::sky_of(const StampView& stamp, double sigmas) const {
  return measure_sky(stamp, sigmas);
}

void PlainSteps::filter(double* out, const double* in, int count, const double* taps, int tap_count,
                        int stride) const {
  std::fill_n(out, count, 0.0);
  for (int t = 0; t < tap_count; ++t, in += stride) {
    for (int x = 0; x < count; ++x) out[x] += taps[t] * in[x];
  }
}

void PlainSteps::multiply(const double* vectors, double* products) const {
  const std::ptrdiff_t count = geometry.vectors();
  const std::ptrdiff_t pitch = geometry.vector_pitch();
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (std::ptrdiff_t j = i; j < count; ++j) {
      products[i * count + j] = products[j * count + i] =
          std::transform_reduce(vectors + i * pitch, vectors + (i + 1) * pitch, vectors + j * pitch, 0.0);
    }
  }
}

std::optional<std::vector<double>> PlainSteps::solve_system(const double* system) {
  return solve_by_lu(system, geometry.unknowns());
}

void PlainSteps::convolve_band(Side side, Output& output, Range band) const {
  const double* solution = output.solution.data();
  const Finisher finisher(pair.planes(), side, output.planes(), pair.options, solution[0]);
  const int pitch = geometry.cell + 2 * geometry.r;
  const Range all_rows = geometry.rows_of(band);
  for (int y = all_rows.first; y < all_rows.last; ++y) {
    geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { finisher.finish_frame(i); });
  }
#pragma omp parallel if (is_parallel())
  {
    std::vector<double> kernel(geometry.taps());
    std::vector<float> values(static_cast<std::size_t>(pitch) * pitch);
    std::vector<float> variances(values.size());
    std::vector<std::uint8_t> bad(values.size());
    const CellTile tile{values.data(), variances.data(), bad.data(), pitch};
#pragma omp for collapse(2) schedule(dynamic, 4)
    for (int j = band.first; j < band.last; ++j) {
      for (int i = 0; i < geometry.cells_x(); ++i) {
        make_kernel(geometry, {geometry, basis.data()}, solution, geometry.cell_centre(i, j), kernel.data());
        const Range columns = geometry.cell_columns(i);
        const Range rows = geometry.cell_rows(j);
        bool any_bad = false;
        for (int y = 0; y < rows.size() + 2 * geometry.r; ++y) {
          for (int x = 0; x < columns.size() + 2 * geometry.r; ++x) {
            const std::size_t source =
                geometry.index(columns.first - geometry.r + x, rows.first - geometry.r + y);
            any_bad = tile.load(y * pitch + x, finisher.convolved, source) || any_bad;
          }
        }
        for (int y = rows.first; y < rows.last; ++y) {
          for (int x = columns.first; x < columns.last; ++x) {
            Gathered sums = tile.gather<false>(kernel.data(), geometry.kernel_width(), x - columns.first,
                                               y - rows.first, finisher.variance_by_plain_kernel, any_bad);
            sums.model += geometry.background(solution, {x, y});
            finisher.finish(geometry.index(x, y), sums);
          }
        }
      }
    }
  }
}

ImageSums PlainSteps::sum_pixels(const Output& output, const ImageStatistics& bounds, Range rows) const {
  ImageSums sums;
  for (std::size_t i = geometry.index(0, rows.first); i < geometry.index(0, rows.last); ++i) {
    bounds.add_pixel(sums, output.difference.pixels[i], output.noise.pixels[i], output.mask.pixels[i]);
  }
  return sums;
}

}  // namespace reprise::subtraction
