// Where everything lies: cells and stamps in the image, and unknowns in the fit.
#pragma once

#include <algorithm>
#include <cstddef>

#include "variants/subtraction/model/options.hpp"

namespace reprise::subtraction {

/// From `first` up to, but not including, `last`.
struct Range {
  int first = 0;
  int last = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE int size() const { return last - first; }
};

/// Each unknown multiplies one of a substamp's vectors by one spatial term.
struct Unknown {
  int vector = 0;
  int term = 0;
};

/// The sum of coefficients[k] X^p Y^q, with k counting through p = 0..order and, within each, q = 0..order-p.
REPRISE_HOST_DEVICE inline double polynomial(int order, const double* coefficients, double x, double y) {
  const double* coefficient = coefficients + terms_of_order(order);
  double sum = 0;
  for (int p = order; p >= 0; --p) {
    double in_y = 0;
    for (int q = order - p; q >= 0; --q) in_y = in_y * y + *--coefficient;
    sum = sum * x + in_y;
  }
  return sum;
}

/// The one term X^p Y^q that has number `k` in that order.
REPRISE_HOST_DEVICE inline double spatial_term(int order, int k, double x, double y) {
  double term = 1;
  for (int in_y = order + 1; k >= in_y; --in_y) {
    k -= in_y;
    term *= x;
  }
  for (; k > 0; --k) term *= y;
  return term;
}

struct Geometry {
  int width = 0;
  int height = 0;
  int r = 0;  ///< Half width of the kernel.
  int s = 0;  ///< Half width of a substamp.
  int cell = 0;
  int stamp = 0;
  int stamps_x = 0;
  int stamps_y = 0;
  int basis = 0;  ///< The number of basis functions.
  int kernel_order = 0;
  int background_order = 0;
  double x_step = 0;
  double y_step = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(y) * width + x;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t pixels() const { return index(0, height); }
  /// Positions run from -1 to 1 for the polynomials.
  [[nodiscard]] REPRISE_HOST_DEVICE double scaled_x(int x) const { return x * x_step - 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE double scaled_y(int y) const { return y * y_step - 1; }

  [[nodiscard]] REPRISE_HOST_DEVICE int kernel_width() const { return 2 * r + 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE int taps() const { return kernel_width() * kernel_width(); }

  // Cells tile the image inside a frame r wide. The last ones are cut short.
  [[nodiscard]] REPRISE_HOST_DEVICE int cells_x() const { return pieces(width - 2 * r, cell); }
  [[nodiscard]] REPRISE_HOST_DEVICE int cells_y() const { return pieces(height - 2 * r, cell); }
  [[nodiscard]] REPRISE_HOST_DEVICE Range cell_columns(int i) const {
    return {r + i * cell, std::min(r + (i + 1) * cell, width - r)};
  }
  [[nodiscard]] REPRISE_HOST_DEVICE Range cell_rows(int j) const {
    return {r + j * cell, std::min(r + (j + 1) * cell, height - r)};
  }
  /// Where a cell's kernel is evaluated: the centre that the cell has, or would have if whole.
  [[nodiscard]] REPRISE_HOST_DEVICE Point cell_centre(int i, int j) const {
    return {r + i * cell + cell / 2, r + j * cell + cell / 2};
  }
  /// The image rows that belong to a band of cell rows. Bands at the ends take the frame with them.
  [[nodiscard]] REPRISE_HOST_DEVICE Range rows_of(Range band) const {
    const auto edge = [&](int j) { return j == 0 ? 0 : (j == cells_y() ? height : r + j * cell); };
    return {edge(band.first), edge(band.last)};
  }
  [[nodiscard]] REPRISE_HOST_DEVICE Range all_cell_rows() const { return {0, cells_y()}; }
  /// Band `i` of `count` nearly equal ones.
  [[nodiscard]] Range band(int i, int count) const {
    return {cells_y() * i / count, cells_y() * (i + 1) / count};
  }
  /// The same, for a GPU that holds `rows_in_wave` cell rows at once. Bands that would just spill into one
  /// more wave are cut short of it, and the last takes the rest.
  [[nodiscard]] Range band_in_waves(int i, int count, double rows_in_wave) const {
    if (rows_in_wave <= 1) return band(i, count);
    const double equal = static_cast<double>(cells_y()) / count;
    const int rows = static_cast<int>(static_cast<int>(equal / rows_in_wave) * rows_in_wave);
    if (rows < 0.9 * equal) return band(i, count);
    return {i * rows, i + 1 < count ? (i + 1) * rows : cells_y()};
  }

  /// Calls `visit(index)` for every `step`th pixel of row `y` that is in the frame, from number `first` on.
  template <class Visit>
  REPRISE_HOST_DEVICE void for_frame_of_row(int y, int first, int step, Visit visit) const {
    const int skipped = y < r || y >= height - r ? 0 : width - 2 * r;
    for (int k = first; k < width - skipped; k += step) visit(index(k < r ? k : k + skipped, y));
  }

  [[nodiscard]] REPRISE_HOST_DEVICE int stamps() const { return stamps_x * stamps_y; }
  [[nodiscard]] REPRISE_HOST_DEVICE Range stamp_columns(int k) const {
    const int left = k % stamps_x * width / stamps_x;
    return {left, std::min(left + stamp, width)};
  }
  [[nodiscard]] REPRISE_HOST_DEVICE Range stamp_rows(int k) const {
    const int top = k / stamps_x * height / stamps_y;
    return {top, std::min(top + stamp, height)};
  }
  /// Whether a substamp here would need pixels from outside the image.
  [[nodiscard]] REPRISE_HOST_DEVICE bool in_border(int x, int y) const {
    return x < r + s || y < r + s || x >= width - r - s || y >= height - r - s;
  }

  // A substamp has a vector of pixels for each basis function (the paper's W), one for each term of the
  // background, and last the image to be matched. Their products with each other hold the paper's Q and b.
  [[nodiscard]] REPRISE_HOST_DEVICE int substamp_width() const { return 2 * s + 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE int substamp_pixels() const {
    return substamp_width() * substamp_width();
  }
  /// Vectors are padded with zeros to whole cache lines.
  [[nodiscard]] REPRISE_HOST_DEVICE int vector_pitch() const { return round_up(substamp_pixels(), 8); }
  [[nodiscard]] REPRISE_HOST_DEVICE int target_vector() const {
    return basis + terms_of_order(background_order);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE int vectors() const { return target_vector() + 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t vectors_size() const {
    return static_cast<std::size_t>(vectors()) * vector_pitch();
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t products_size() const {
    return static_cast<std::size_t>(vectors()) * vectors();
  }

  // The unknowns: the kernel sum, the terms of each further basis function, then those of the background.
  [[nodiscard]] REPRISE_HOST_DEVICE int kernel_terms() const { return terms_of_order(kernel_order); }
  [[nodiscard]] REPRISE_HOST_DEVICE int kernel_unknowns() const { return 1 + (basis - 1) * kernel_terms(); }
  [[nodiscard]] REPRISE_HOST_DEVICE int unknowns() const {
    return kernel_unknowns() + terms_of_order(background_order);
  }
  /// Number unknowns() gives the target vector, which makes the right-hand side one more column of the
  /// matrix.
  [[nodiscard]] REPRISE_HOST_DEVICE Unknown unknown(int n) const {
    if (n == 0) return {0, 0};
    if (n >= kernel_unknowns()) return {basis + n - kernel_unknowns(), 0};
    return {1 + (n - 1) / kernel_terms(), (n - 1) % kernel_terms()};
  }

  [[nodiscard]] REPRISE_HOST_DEVICE double kernel_term(int k, Point at) const {
    return spatial_term(kernel_order, k, scaled_x(at.x), scaled_y(at.y));
  }
  /// The weight of basis function `m` at a place.
  [[nodiscard]] REPRISE_HOST_DEVICE double coefficient(const double* solution, int m, Point at) const {
    if (m == 0) return solution[0];
    const int first = 1 + (m - 1) * kernel_terms();
    return polynomial(kernel_order, solution + first, scaled_x(at.x), scaled_y(at.y));
  }
  [[nodiscard]] REPRISE_HOST_DEVICE double background(const double* solution, Point at) const {
    return polynomial(background_order, solution + kernel_unknowns(), scaled_x(at.x), scaled_y(at.y));
  }
};

/// A geometry for the convolution alone, which has no stamps. Throws InputError if the kernel does not fit
/// the image.
Geometry make_geometry(int width, int height, const KernelModel& kernel);

/// Throws InputError if a stamp does not fit the image.
Geometry make_geometry(int width, int height, const Options& options);

}  // namespace reprise::subtraction
