// The tuned CPU convolution. A thread takes a strip of cells small enough for its cache, copies the pixels
// that the strip reads into a tile, and runs simd::correlate over each cell.
#pragma once

#include <vector>

#include "variants/subtraction/cpu/simd.hpp"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {

/// The basis collapsed to one image for each spatial term.
inline std::vector<double> collapse_basis(const Geometry& geometry, BasisView basis, const double* solution) {
  std::vector<double> images;
  for (int term = 0; term < geometry.kernel_terms(); ++term) {
    for (int tap = 0; tap < geometry.taps(); ++tap)
      images.push_back(collapsed_tap(geometry, basis, solution, term, tap));
  }
  return images;
}

/// One thread's view of one strip at a time.
class HostStrip {
 public:
  HostStrip(const Geometry& geometry, const std::vector<double>& collapsed)
      : geometry_(geometry),
        collapsed_(collapsed),
        cells_(cells_in_strip(geometry)),
        pitch_(round_up(cells_ * geometry.cell + 2 * geometry.r + simd::overrun, 32) +
               16),  // Spreads rows over cache sets.
        kernel_(geometry.taps()) {}

  static int count(const Geometry& geometry) {
    return pieces(geometry.cells_x(), cells_in_strip(geometry)) * geometry.cells_y();
  }

  void move_to(int strip) {
    const int across = pieces(geometry_.cells_x(), cells_);
    cell_row_ = strip / across;
    cells = {strip % across * cells_, std::min((strip % across + 1) * cells_, geometry_.cells_x())};
    columns = {geometry_.cell_columns(cells.first).first, geometry_.cell_columns(cells.last - 1).last};
    rows = geometry_.cell_rows(cell_row_);
  }

  [[nodiscard]] std::ptrdiff_t pitch() const { return pitch_; }

  /// Room for the pixels that a strip reads, or for its results.
  template <class T>
  [[nodiscard]] std::vector<T> make_tile() const {
    return std::vector<T>(pitch_ * (geometry_.cell + 2 * geometry_.r));
  }

  /// Calls `load(offset in a tile, index in the image, count)` for each row that the strip reads.
  template <class Load>
  void for_input_rows(Load load) const {
    for (int y = 0; y < rows.size() + 2 * geometry_.r; ++y) {
      load(y * pitch_, geometry_.index(columns.first - geometry_.r, rows.first - geometry_.r + y),
           columns.size() + 2 * geometry_.r);
    }
  }

  /// Where the result for image pixel (x, y), and the window that it reads, start in a tile.
  [[nodiscard]] std::ptrdiff_t offset(int x, int y) const {
    return (y - rows.first) * pitch_ + x - columns.first;
  }

  const std::vector<double>& make_kernel(int cell) {
    std::array<double, most_terms> weights{};
    for (int term = 0; term < geometry_.kernel_terms(); ++term)
      weights[term] = geometry_.kernel_term(term, geometry_.cell_centre(cell, cell_row_));
    simd::filter(kernel_.data(), collapsed_.data(), geometry_.taps(), weights.data(),
                 geometry_.kernel_terms(), geometry_.taps());
    return kernel_;
  }

  /// Take the cells from left to right: each may write over the start of the next one's results.
  template <class Real>
  void correlate(int cell, std::vector<Real>& results, const std::vector<Real>& tile,
                 const std::vector<Real>& taps) const {
    const std::ptrdiff_t at = offset(geometry_.cell_columns(cell).first, rows.first);
    simd::correlate(&results[at], &tile[at], taps.data(), patch_of(cell));
  }
  /// The same for tiles and taps that hold two values for each pixel.
  void correlate_pairs(int cell, std::vector<float>& results, const std::vector<float>& tile,
                       const std::vector<float>& taps) const {
    const std::ptrdiff_t at = 2 * offset(geometry_.cell_columns(cell).first, rows.first);
    simd::correlate_pairs(&results[at], &tile[at], taps.data(), patch_of(cell));
  }

  Range cells;
  Range columns;
  Range rows;

 private:
  [[nodiscard]] simd::Patch patch_of(int cell) const {
    return {geometry_.cell_columns(cell).size(), rows.size(), geometry_.kernel_width(), pitch_};
  }
  static int cells_in_strip(const Geometry& geometry) { return std::max(1, 384 / geometry.cell); }

  const Geometry& geometry_;
  const std::vector<double>& collapsed_;
  int cells_;
  std::ptrdiff_t pitch_;
  int cell_row_ = 0;
  std::vector<double> kernel_;
};

}  // namespace reprise::subtraction
