// The paper's way to make the kernels: a block for each cell sums all the basis functions. It is bound by
// reading the basis from cache, 49 loads for each value written.
#pragma once

#include "harness/cuda/launch.cuh"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {

struct KernelRecipe {
  Geometry geometry;
  BasisView basis;
  const double* solution;

  /// A one-dimensional block makes the kernel of the cell that its place in the grid names.
  __device__ void make(double* kernel) const {
    __shared__ double weights[largest_basis];
    const Point centre = geometry.cell_centre(blockIdx.x, blockIdx.y);
    for (int m = threadIdx.x; m < geometry.basis; m += blockDim.x)
      weights[m] = geometry.coefficient(solution, m, centre);
    __syncthreads();
    for (int tap = threadIdx.x; tap < geometry.taps(); tap += blockDim.x) {
      double sum = 0;
      for (int m = 0; m < geometry.basis; ++m) sum += weights[m] * basis.image(m)[tap];
      kernel[tap] = sum;
    }
  }
};

/// Where this block's cell has its kernel, in an array of all of them.
__device__ inline std::size_t cell_kernel_offset(const Geometry& geometry) {
  return (std::size_t{blockIdx.y} * gridDim.x + blockIdx.x) * geometry.taps();
}

inline std::size_t cell_kernels_size(const Geometry& geometry) {
  return std::size_t(geometry.cells_x()) * geometry.cells_y() * geometry.taps();
}

/// A block for each cell of the first `cell_rows` rows, and a thread for each pixel as far as a block allows.
inline cuda::Shape block_per_cell(const Geometry& geometry, int cell_rows, std::size_t shared_bytes = 0) {
  return {dim3(geometry.cells_x(), cell_rows), unsigned(std::min(geometry.cell * geometry.cell, 1024)),
          shared_bytes};
}

void make_cell_kernels(const KernelRecipe& recipe, int cell_rows, double* kernels,
                       const cuda::Stream& stream);

}  // namespace reprise::subtraction
