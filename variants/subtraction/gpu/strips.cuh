// The tuned convolution. A block takes a strip of cells, and each thread a column of N outputs, which it
// keeps in registers. For one column of the kernel, a thread loads N taps and 2N - 1 pixels and makes N x N
// products of them, so shared memory keeps up and the multiply-add units are the bound. Neighbouring threads
// have neighbouring columns, which makes every load and store of the image coalesced.
//
// N is chosen to suit the kernel. A wider one is taken N taps at a time, and a taller cell N rows at a time.
#pragma once

#include <type_traits>
#include <utility>

#include "harness/cuda/launch.cuh"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {

constexpr int strip_threads = 128;
static_assert(largest_cell <= strip_threads);

using ColumnHeights = std::integer_sequence<int, 5, 7, 8, 9, 11, 12, 13, 16, 21>;

/// The kernel as one image for each spatial term, stored by columns.
class CollapsedBasis {
 public:
  explicit CollapsedBasis(const Geometry& geometry)
      : geometry_(geometry), images_(geometry.kernel_terms() * geometry.taps()) {}

  /// Queues the work, and returns where the images will be.
  const double* make(BasisView basis, const double* solution, const cuda::Stream& stream) const;

 private:
  Geometry geometry_;
  cuda::Buffer<double> images_;
};

/// How the image is cut up. The kernel is summed in `Real`, from pixels kept in shared memory as `Pixel`.
template <class Real, class Pixel>
struct Strips {
  Geometry geometry;
  int height = 0;  ///< N.
  int cells = 0;   ///< In one strip.

  explicit Strips(const Geometry& layout) : geometry(layout) {
    choose_height(ColumnHeights{});
    constexpr std::size_t room_for_three_blocks = 72 << 10;
    cells = std::min(strip_threads / geometry.cell, geometry.cells_x());
    while (cells > 1 && shared_bytes() > room_for_three_blocks) --cells;
  }

  __host__ __device__ int row_groups() const { return pieces(geometry.cell, height); }
  /// A column of the kernel, padded with zeros.
  __host__ __device__ int column_taps() const { return round_up(geometry.kernel_width(), height); }
  __host__ __device__ int kernel_size() const { return geometry.kernel_width() * column_taps(); }
  __host__ __device__ int tile_columns() const { return cells * geometry.cell + 2 * geometry.r; }
  __host__ __device__ int tile_rows() const { return height + column_taps() - 1; }
  /// The tile is stored by columns. An odd pitch puts neighbouring threads in different banks.
  __host__ __device__ int tile_pitch() const { return tile_rows() | 1; }

  std::size_t shared_bytes() const {
    return sizeof(double) * cells * geometry.kernel_terms() + sizeof(Real) * cells * kernel_size() +
           sizeof(Pixel) * tile_columns() * tile_pitch();
  }
  cuda::Shape shape(Range band) const {
    return {dim3(pieces(geometry.cells_x(), cells), band.size() * row_groups()), strip_threads,
            shared_bytes()};
  }

  /// How many bands, up to `most`, to work in, so that transfers overlap the work while each launch fills the
  /// GPU.
  int bands(int most) const {
    const dim3 grid = shape(geometry.all_cell_rows()).grid;
    return std::clamp<int>(grid.x * grid.y / (3 * cuda::multiprocessor_count()), 1,
                           std::min(most, geometry.cells_y()));
  }

  /// Calls `action` with N as a std::integral_constant.
  template <class Action>
  void with_height(Action action) const {
    call_with_height(action, ColumnHeights{});
  }

 private:
  template <class Action, int... Heights>
  void call_with_height(Action action, std::integer_sequence<int, Heights...> /*heights*/) const {
    ((height == Heights ? action(std::integral_constant<int, Heights>{}) : void()), ...);
  }

  // The fewest instructions, counting the products with padding and the loads.
  template <int... Heights>
  void choose_height(std::integer_sequence<int, Heights...> /*heights*/) {
    const auto cost = [&](int n) {
      return pieces(geometry.cell, n) * pieces(geometry.kernel_width(), n) * (n * n + 4 * n + 8);
    };
    height = std::min({Heights...}, [&](int first, int second) { return cost(first) < cost(second); });
  }
};

/// One block's strip, and one thread's column in it.
template <class Real, class Pixel, int N>
class Strip {
 public:
  __device__ Strip(const Strips<Real, Pixel>& strips, int first_cell_row)
      : strips_(strips),
        first_cell_(blockIdx.x * strips.cells),
        cell_row_(first_cell_row + blockIdx.y / strips.row_groups()),
        left_(strips.geometry.cell_columns(first_cell_).first),
        top_(strips.geometry.cell_rows(cell_row_).first + blockIdx.y % strips.row_groups() * N),
        terms_(cuda::shared_memory<double>()),
        kernels_(reinterpret_cast<Real*>(terms_ + strips.cells * strips.geometry.kernel_terms())),
        tile_(reinterpret_cast<Pixel*>(kernels_ + strips.cells * strips.kernel_size())) {}

  /// This thread's first output pixel.
  __device__ Point origin() const { return {left_ + int(threadIdx.x), top_}; }
  /// How many of its N outputs exist.
  __device__ int rows() const {
    const Geometry& geometry = strips_.geometry;
    if (int(threadIdx.x) >= strips_.cells * geometry.cell || origin().x >= geometry.width - geometry.r)
      return 0;
    return std::min(N, geometry.cell_rows(cell_row_).last - top_);
  }
  __device__ const Real* kernel() const {
    return kernels_ + threadIdx.x / strips_.geometry.cell * strips_.kernel_size();
  }

  /// Makes the kernels of the strip's cells, passing each tap through `store_as`. Synchronise before use.
  template <class StoreAs>
  __device__ void make_kernels(const double* collapsed, StoreAs store_as) const {
    const Geometry& geometry = strips_.geometry;
    const int terms = geometry.kernel_terms();
    for (int k = threadIdx.x; k < strips_.cells * terms; k += strip_threads) {
      terms_[k] = geometry.kernel_term(k % terms, geometry.cell_centre(first_cell_ + k / terms, cell_row_));
    }
    __syncthreads();
    const int width = geometry.kernel_width();
    const int column_taps = strips_.column_taps();
    const int size = strips_.kernel_size();
    // A thread takes a few taps of a few cells at a time, so that loads are shared, and in flight together.
    constexpr int taps = 4;
    constexpr int cells = 6;
    for (int first_tap = threadIdx.x; first_tap < size; first_tap += taps * strip_threads) {
      int sources[taps];
#pragma unroll
      for (int t = 0; t < taps; ++t) {
        const int k = first_tap + t * strip_threads;
        sources[t] = k < size && k % column_taps < width ? k / column_taps * width + k % column_taps : -1;
      }
      for (int first_cell = 0; first_cell < strips_.cells; first_cell += cells) {
        double sums[cells][taps] = {};
#pragma unroll 3
        for (int term = 0; term < terms; ++term) {
          double values[taps];
#pragma unroll
          for (int t = 0; t < taps; ++t)
            values[t] = __ldg(collapsed + term * geometry.taps() + std::max(sources[t], 0));
#pragma unroll
          for (int c = 0; c < cells; ++c) {
            const double weight = terms_[std::min(first_cell + c, strips_.cells - 1) * terms + term];
#pragma unroll
            for (int t = 0; t < taps; ++t) sums[c][t] += values[t] * weight;
          }
        }
#pragma unroll
        for (int c = 0; c < cells; ++c) {
#pragma unroll
          for (int t = 0; t < taps; ++t) {
            const int k = first_tap + t * strip_threads;
            if (first_cell + c < strips_.cells && k < size)
              kernels_[(first_cell + c) * size + k] = sources[t] >= 0 ? store_as(sums[c][t]) : 0;
          }
        }
      }
    }
  }

  /// Fills the tile with `source(index)`, which must be finite. Rows past the strip's last are never wanted,
  /// and may not have arrived yet, so the last stands in for them. Synchronise before use.
  template <class Source>
  __device__ void load_tile(Source source) const {
    const Geometry& geometry = strips_.geometry;
    const int last_row = geometry.cell_rows(cell_row_).last + geometry.r - 1;
    const int columns = strips_.tile_columns();
    const int tile_rows = strips_.tile_rows();
    const int pitch = strips_.tile_pitch();
    const int row_step = strip_threads / columns;
    const int column_step = strip_threads % columns;
    for (int row = threadIdx.x / columns, column = threadIdx.x % columns; row < tile_rows;) {
      // All of a batch's loads are in flight before the first is stored.
      constexpr int batch = 24;
      float values[batch];
      int places[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        values[k] = source(geometry.index(std::min(left_ - geometry.r + column, geometry.width - 1),
                                          std::min(top_ - geometry.r + row, last_row)));
        places[k] = row < tile_rows ? column * pitch + row : -1;
        column += column_step;
        row += column >= columns ? row_step + 1 : row_step;
        column -= column >= columns ? columns : 0;
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (places[k] >= 0) tile_[places[k]] = values[k];
      }
    }
  }

  /// Adds the tile's convolution, with each tap passed through `weigh`, to this thread's sums.
  template <class Weigh>
  __device__ void accumulate(Real (&sums)[N], Weigh weigh) const {
    if (rows() <= 0) return;
    const Real* taps = kernel();
    const Pixel* column = tile_ + threadIdx.x * strips_.tile_pitch();
    const int column_taps = strips_.column_taps();
#pragma unroll 1
    for (int u = 0; u < strips_.geometry.kernel_width(); ++u, column += strips_.tile_pitch()) {
#pragma unroll 1
      for (int first = 0; first < column_taps; first += N, taps += N) {
        Real weights[N];
#pragma unroll
        for (int t = 0; t < N; ++t) weights[t] = weigh(taps[t]);
#pragma unroll
        for (int row = 0; row < 2 * N - 1; ++row) {
          const Real pixel = column[first + row];
#pragma unroll
          for (int k = 0; k < N; ++k) {
            if (row - k >= 0 && row - k < N) sums[k] += pixel * weights[row - k];
          }
        }
      }
    }
  }

 private:
  const Strips<Real, Pixel>& strips_;
  int first_cell_;
  int cell_row_;
  int left_;
  int top_;
  double* terms_;
  Real* kernels_;
  Pixel* tile_;
};

}  // namespace reprise::subtraction
