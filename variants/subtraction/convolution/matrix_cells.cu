// The convolution as matrix products, for Hopper's fp64 matrix units, which have twice the rate of the plain
// ones and are the bound. Eight outputs down a column are the product of the pixels beside them and a banded
// matrix, whose columns are one column of the kernel, shifted. All such runs in a cell share that matrix, so
// a warp takes 64 of them at once. At 21 x 21, two thirds of the products are not with padding.
#include "variants/subtraction/convolution/matrix_cells.hpp"

#include <cuda_pipeline_primitives.h>

#include "harness/cuda/launch.cuh"

namespace reprise::subtraction {
namespace {

constexpr int threads = 128;
constexpr int warps = threads / cuda::warp_size;
constexpr int run_length = 8;  // The instruction multiplies 16 x 4 by 4 x 8.
constexpr int depth = 4;
constexpr int products_at_once = 4;
constexpr int runs_at_once = 16 * products_at_once;

struct Layout {
  Geometry geometry;
  int cells = 0;        // In one block, side by side.
  int runs = 0;         // In one cell.
  int column_taps = 0;  // A column of the kernel, with the zeros that precede it.
  int tile_rows = 0;
  int tile_columns = 0;
  int tile_pitch = 0;

  explicit Layout(const Geometry& layout)
      : geometry(layout),
        runs(geometry.cell * pieces(geometry.cell, run_length)),
        column_taps(round_up(geometry.kernel_width() + run_length - 1, depth)),
        tile_rows(round_up(geometry.cell, run_length) - run_length + column_taps) {
    cells = std::max(1, warps / tasks());
    tile_columns = cells * geometry.cell + 2 * geometry.r;
    tile_pitch = round_up(tile_columns - 8, 16) + 8;  // Four rows of eight pixels then fill the banks.
  }

  __host__ __device__ int tasks() const { return pieces(runs, runs_at_once); }
  __host__ __device__ int kernel_size() const { return geometry.kernel_width() * column_taps + run_length; }
  std::size_t shared_bytes() const {
    return sizeof(double) * cells * (kernel_size() + geometry.kernel_terms()) +
           sizeof(float) * tile_rows * tile_pitch;
  }
};

// Rows past the last that is wanted may not have arrived yet, so the last stands in for them.
__device__ void start_loading_tile(const Layout& layout, const float* image, int left, Range rows,
                                   float* tile) {
  const Geometry& geometry = layout.geometry;
  for (int column = threadIdx.x; column < layout.tile_columns; column += threads) {
    const float* from = image + geometry.index(std::min(left - geometry.r + column, geometry.width - 1),
                                               rows.first - geometry.r);
    for (int row = 0; row < layout.tile_rows; ++row) {
      __pipeline_memcpy_async(tile + row * layout.tile_pitch + column, from, sizeof(float));
      from += row + 1 < rows.size() + 2 * geometry.r ? geometry.width : 0;
    }
  }
  __pipeline_commit();
}

__device__ void make_kernels(const Layout& layout, const double* collapsed, int first_cell, int cell_row,
                             double* terms, double* kernels) {
  const Geometry& geometry = layout.geometry;
  const int count = geometry.kernel_terms();
  for (int k = threadIdx.x; k < layout.cells * count; k += threads)
    terms[k] = geometry.kernel_term(k % count, geometry.cell_centre(first_cell + k / count, cell_row));
  __syncthreads();
  const int width = geometry.kernel_width();
  for (int k = threadIdx.x; k < layout.kernel_size(); k += threads) {
    const int u = k / layout.column_taps;
    const int v = k % layout.column_taps - (run_length - 1);
    double sums[warps] = {};
    if (u < width && v >= 0 && v < width) {
#pragma unroll 6
      for (int term = 0; term < count; ++term) {
        const double tap = __ldg(collapsed + term * geometry.taps() + u * width + v);
#pragma unroll
        for (int c = 0; c < warps; ++c) sums[c] += tap * terms[std::min(c, layout.cells - 1) * count + term];
      }
    }
#pragma unroll
    for (int c = 0; c < warps; ++c) {
      if (c < layout.cells) kernels[c * layout.kernel_size() + k] = sums[c];
    }
  }
}

__device__ void multiply_add([[maybe_unused]] double (&sums)[4], [[maybe_unused]] float upper,
                             [[maybe_unused]] float lower, [[maybe_unused]] double tap) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(double(upper)), "d"(double(lower)), "d"(tap));
#endif
}

__global__ void __launch_bounds__(threads, 5)
    convolve_matrix_cells(Layout layout, int first_cell_row, const double* collapsed, const float* image,
                          float* out) {
  const Geometry& geometry = layout.geometry;
  auto* const kernels = cuda::shared_memory<double>();
  double* const terms = kernels + layout.cells * layout.kernel_size();
  auto* const tile = reinterpret_cast<float*>(terms + layout.cells * geometry.kernel_terms());
  const int first_cell = blockIdx.x * layout.cells;
  const int cell_row = first_cell_row + blockIdx.y;
  const int left = geometry.cell_columns(first_cell).first;
  const Range rows = geometry.cell_rows(cell_row);
  start_loading_tile(layout, image, left, rows, tile);
  make_kernels(layout, collapsed, first_cell, cell_row, terms, kernels);
  __pipeline_wait_prior(0);
  __syncthreads();

  // The instruction gives a lane runs `group` and `group` + 8, at one of four depths.
  const int group = threadIdx.x % cuda::warp_size / depth;
  const int member = threadIdx.x % depth;
  for (int task = threadIdx.x / cuda::warp_size; task < layout.cells * layout.tasks(); task += warps) {
    const int cell = task / layout.tasks();
    if (first_cell + cell >= geometry.cells_x()) return;
    Point starts[2 * products_at_once];
    const float* pixels[2 * products_at_once];
#pragma unroll
    for (int k = 0; k < 2 * products_at_once; ++k) {
      const int run = std::min(task % layout.tasks() * runs_at_once + 8 * k + group, layout.runs - 1);
      starts[k] = {cell * geometry.cell + run % geometry.cell, run / geometry.cell * run_length};
      pixels[k] = tile + (starts[k].y + member) * layout.tile_pitch + starts[k].x;
    }
    double sums[products_at_once][4] = {};
    const double* taps = kernels + cell * layout.kernel_size() + run_length - 1 + member - group;
#pragma unroll 1
    for (int row = 0; row < layout.column_taps; row += depth) {
#pragma unroll 7
      for (int u = 0; u < geometry.kernel_width(); ++u) {
        const double tap = taps[u * layout.column_taps + row];
#pragma unroll
        for (int k = 0; k < products_at_once; ++k)
          multiply_add(sums[k], pixels[2 * k][u], pixels[2 * k + 1][u], tap);
      }
#pragma unroll
      for (const float*& pixel : pixels) pixel += depth * layout.tile_pitch;
    }
#pragma unroll
    for (int k = 0; k < 4 * products_at_once; ++k) {
      const int x = left + starts[k / 2].x;
      const int y = rows.first + starts[k / 2].y + 2 * member + k % 2;
      const bool is_own = task % layout.tasks() * runs_at_once + 8 * (k / 2) + group < layout.runs;
      if (is_own && x < geometry.width - geometry.r && y < rows.last)
        out[geometry.index(x, y)] = static_cast<float>(sums[k / 4][k % 4]);
    }
  }
}

}  // namespace

bool suits_matrix_units(const Geometry& geometry) {
  cudaFuncAttributes compiled{};
  REPRISE_CUDA(cudaFuncGetAttributes(&compiled, convolve_matrix_cells));
  const Layout layout(geometry);
  const double padded = double(layout.tasks()) * runs_at_once * run_length * layout.column_taps;
  const double useful = double(geometry.cell) * geometry.cell * geometry.kernel_width();
  return compiled.ptxVersion == 90 && compiled.binaryVersion == 90 && padded < 2 * useful &&
         2 * layout.shared_bytes() < cuda::shared_memory_limit();
}

double cell_rows_in_wave(const Geometry& geometry) {
  const Layout layout(geometry);
  cuda::grant_shared_memory(convolve_matrix_cells, layout.shared_bytes());
  int resident = 0;
  REPRISE_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, convolve_matrix_cells, threads,
                                                             layout.shared_bytes()));
  return double(resident) * cuda::multiprocessor_count() / pieces(geometry.cells_x(), layout.cells);
}

void convolve_on_matrix_units(const Geometry& geometry, Range band, const double* collapsed,
                              const float* image, float* out, const cuda::Stream& stream) {
  const Layout layout(geometry);
  cuda::launch(convolve_matrix_cells,
               {dim3(pieces(geometry.cells_x(), layout.cells), band.size()), threads, layout.shared_bytes()},
               stream, layout, band.first, collapsed, image, out);
}

}  // namespace reprise::subtraction
