#include "variants/subtraction/published/cell_kernels.cuh"

namespace reprise::subtraction {
namespace {

__global__ void kernel_of_each_cell(KernelRecipe recipe, double* kernels) {
  recipe.make(kernels + cell_kernel_offset(recipe.geometry));
}

}  // namespace

void make_cell_kernels(const KernelRecipe& recipe, int cell_rows, double* kernels,
                       const cuda::Stream& stream) {
  cuda::launch(kernel_of_each_cell, block_per_cell(recipe.geometry, cell_rows), stream, recipe, kernels);
}

}  // namespace reprise::subtraction
