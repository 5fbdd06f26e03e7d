// The substamps' vectors and their products, with each thread keeping several sums in registers. The paper's
// kernels load two values for every product; these load one for every two or four, which leaves them bound by
// shared memory and the fp64 units about equally.
#include "variants/subtraction/gpu/fast_fill.hpp"

#include "harness/cuda/launch.cuh"

namespace reprise::subtraction {
namespace {

constexpr int threads = 256;
constexpr int run = 8;

// Filters a run of neighbouring outputs, from a window that slides over `load(0)`, `load(1)` and so on.
template <class Load>
__device__ void filter_run(double (&sums)[run], const double* taps, int width, Load load) {
  double window[run];
#pragma unroll
  for (int k = 0; k < run - 1; ++k) window[k] = load(k);
  for (int first = 0; first < width; first += run) {
#pragma unroll
    for (int step = 0; step < run; ++step) {
      if (first + step >= width) return;
      window[(step + run - 1) % run] = load(first + step + run - 1);
      const double tap = __ldg(taps + first + step);
#pragma unroll
      for (int k = 0; k < run; ++k) sums[k] += tap * window[(step + k) % run];
    }
  }
}

// A block for each substamp and vector: down the columns into shared memory, and then along the rows.
__global__ void __launch_bounds__(threads) make_vectors(Geometry geometry, Planes planes, BasisView basis,
                                                        const Substamp* substamps, double* vectors) {
  auto* const filtered_down = cuda::shared_memory<double>();
  const Substamp substamp = substamps[blockIdx.x];
  const int m = blockIdx.y;
  double* const vector = vectors + substamp.slot * geometry.vectors_size() + m * geometry.vector_pitch();
  const int pixels = geometry.substamp_pixels();
  for (int k = (m < geometry.basis ? pixels : 0) + threadIdx.x; k < geometry.vector_pitch(); k += threads)
    vector[k] = k < pixels ? substamp.plain_vector(geometry, planes, m, k) : 0;
  if (m >= geometry.basis) return;

  const Plane image = substamp.convolved == Template ? planes.template_image : planes.science;
  const int side = geometry.substamp_width();
  const int runs = pieces(geometry.substamp_width(), run);
  const int reach = geometry.r + geometry.s;
  const int patch_side = 2 * reach + 1;
  const std::size_t corner = geometry.index(substamp.centre.x - reach, substamp.centre.y - reach);
  // Function 0 comes first, for those from which it is taken away.
  for (int function = basis.less_first(m) ? 0 : m;; function = m) {
    for (int task = threadIdx.x; task < runs * patch_side; task += threads) {
      const int x = task % patch_side;
      const int top = task / patch_side * run;
      double sums[run] = {};
      filter_run(sums, basis.down(function), geometry.kernel_width(), [&](int k) {
        return image.value(corner + x + min(top + k, patch_side - 1) * geometry.width);
      });
#pragma unroll
      for (int k = 0; k < run; ++k) {
        if (top + k < side) filtered_down[(top + k) * patch_side + x] = sums[k];
      }
    }
    __syncthreads();
    const bool takes_first_away = function == m && basis.less_first(m);
    for (int task = threadIdx.x; task < runs * side; task += threads) {
      const int y = task / runs;
      const int left = task % runs * run;
      double sums[run] = {};
      filter_run(sums, basis.across(function), geometry.kernel_width(),
                 [&](int k) { return filtered_down[y * patch_side + min(left + k, patch_side - 1)]; });
      double* const out = vector + y * side + left;
#pragma unroll
      for (int k = 0; k < run; ++k) {
        if (left + k < side) out[k] = takes_first_away ? sums[k] - out[k] : sums[k];
      }
    }
    if (function == m) return;
    __syncthreads();
  }
}

constexpr int tile = 32;  // A block makes this many rows and columns of products,
constexpr int own = 4;    // and a thread this many,
constexpr int across = tile / own;
constexpr int teams = threads / (across * across);  // from its team's share of
constexpr int depth = 64;                           // the pixels that are in shared memory.

// The products are symmetric, so the blocks below the diagonal have nothing to do.
__global__ void __launch_bounds__(threads)
    make_products(Geometry geometry, const Substamp* substamps, const double* vectors, double* products) {
  __shared__ double staged[2 * tile][depth + 1];
  if (blockIdx.z < blockIdx.y) return;
  const int first_row = blockIdx.y * tile;
  const int first_column = blockIdx.z * tile;
  const int slot = substamps[blockIdx.x].slot;
  vectors += slot * geometry.vectors_size();
  const int x = threadIdx.x % across;
  const int y = threadIdx.x / across % across;
  const int team = threadIdx.x / (across * across);
  constexpr int lines_at_once = threads / depth;
  constexpr int loads = 2 * tile / lines_at_once;
  double sums[own][own] = {};
  for (int first = 0; first < geometry.vector_pitch(); first += depth) {
    const int pixel = first + threadIdx.x % depth;
    double loaded[loads];
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      const int line = k * lines_at_once + threadIdx.x / depth;
      const int m = line < tile ? first_row + line : first_column + line - tile;
      const bool exists = m < geometry.vectors() && pixel < geometry.vector_pitch();
      loaded[k] = exists ? vectors[m * geometry.vector_pitch() + pixel] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < loads; ++k)
      staged[k * lines_at_once + threadIdx.x / depth][threadIdx.x % depth] = loaded[k];
    __syncthreads();
#pragma unroll 4
    for (int k = team; k < depth; k += teams) {
#pragma unroll
      for (int i = 0; i < own * own; ++i)
        sums[i / own][i % own] += staged[y + i / own * across][k] * staged[tile + x + i % own * across][k];
    }
  }

  double* const of_teams = &staged[0][0];
  static_assert(sizeof(double) * teams * tile * tile <= sizeof staged);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < own * own; ++i)
    of_teams[(team * tile + y + i / own * across) * tile + x + i % own * across] = sums[i / own][i % own];
  __syncthreads();
  products += slot * geometry.products_size();
  for (int k = threadIdx.x; k < tile * tile; k += threads) {
    const int row = first_row + k / tile;
    const int column = first_column + k % tile;
    if (row > column || row >= geometry.target_vector() || column >= geometry.vectors()) continue;
    double sum = 0;
    for (int part = 0; part < teams; ++part) sum += of_teams[part * tile * tile + k];
    products[row * geometry.vectors() + column] = sum;
    if (column < geometry.target_vector()) products[column * geometry.vectors() + row] = sum;
  }
}

}  // namespace

void fill_in_registers(const Geometry& geometry, const DevicePair& images, const Substamp* substamps,
                       unsigned count, double* vectors, double* products, const cuda::Stream& stream) {
  const int side = geometry.substamp_width();
  cuda::launch(make_vectors,
               {dim3(count, geometry.vectors()), threads, sizeof(double) * side * (side + 2 * geometry.r)},
               stream, geometry, images.planes(), images.basis(), substamps, vectors);
  const int tiles = pieces(geometry.vectors(), tile);
  cuda::launch(make_products, {dim3(count, tiles, tiles), threads}, stream, geometry, substamps, vectors,
               products);
}

}  // namespace reprise::subtraction
