// The paper's convolution (Algorithm 2), with the variance and the mask beside the image: a block for each
// cell, a thread for each pixel. It is bound by shared memory and by conversions, as each product needs a
// load of its own.
#include "variants/subtraction/published/paper_steps.hpp"

#include "variants/subtraction/gpu/frame.cuh"
#include "variants/subtraction/published/cell_kernels.cuh"

namespace reprise::subtraction {
namespace {

// With no `kernels`, each block makes its own.
__global__ void __launch_bounds__(1024)
    subtract_cells(KernelRecipe recipe, const double* kernels, Finisher finisher) {
  const Geometry& geometry = recipe.geometry;
  const int pitch = geometry.cell + 2 * geometry.r;
  auto* const kernel = cuda::shared_memory<double>();
  auto* const values = reinterpret_cast<float*>(kernel + geometry.taps());
  const CellTile tile{values, values + pitch * pitch,
                      reinterpret_cast<std::uint8_t*>(values + 2 * pitch * pitch), pitch};
  if (kernels == nullptr) {
    recipe.make(kernel);
  } else {
    for (int tap = threadIdx.x; tap < geometry.taps(); tap += blockDim.x)
      kernel[tap] = kernels[cell_kernel_offset(geometry) + tap];
  }
  const Range columns = geometry.cell_columns(blockIdx.x);
  const Range rows = geometry.cell_rows(blockIdx.y);
  bool any_bad = false;
  for (int k = threadIdx.x; k < pitch * pitch; k += blockDim.x) {
    const int x = columns.first - geometry.r + k % pitch;
    const int y = rows.first - geometry.r + k / pitch;
    if (x < geometry.width && y < geometry.height)
      any_bad = tile.load(k, finisher.convolved, geometry.index(x, y)) || any_bad;
  }
  any_bad = __syncthreads_or(any_bad) != 0;

  for (int k = threadIdx.x; k < geometry.cell * rows.size(); k += blockDim.x) {
    const int x = k % geometry.cell;
    const int y = k / geometry.cell;
    if (x >= columns.size()) continue;
    const Point at{columns.first + x, rows.first + y};
    Gathered sums =
        tile.gather<true>(kernel, geometry.kernel_width(), x, y, finisher.variance_by_plain_kernel, any_bad);
    sums.model += geometry.background(recipe.solution, at);
    finisher.finish(geometry.index(at.x, at.y), sums);
  }
}

}  // namespace

PaperSteps::PaperSteps(const Setup<Subtraction>& setup, const PaperChoices& choices, bool parallel)
    : PlainSteps(setup, parallel),
      choices_(choices),
      images_(setup.input, setup.output),
      fit_(geometry, slots(), images_, stream_, choices),
      kernels_(choices.merge_kernels ? 0 : cell_kernels_size(geometry), choices) {}

void PaperSteps::prepare() {
  uploaded_ = false;
  PlainSteps::prepare();
}

// As in the paper, the images cross in the step that first needs them.
void PaperSteps::fill(Substamps substamps) {
  if (!std::exchange(uploaded_, true)) {
    if (!choices_.reuse_buffers) {
      images_.reallocate();
      fit_.reallocate();
    }
    upload();
  }
  fit_.fill(substamps);
}

std::vector<double> PaperSteps::lone_kernel_sums(Substamps substamps) {
  // The substamps' slots count up from 0 here, so one copy fetches them all. The target's row is never made.
  const std::size_t pitch = sizeof(double) * geometry.products_size();
  REPRISE_CUDA(cudaMemcpy2DAsync(products_of(substamps.front()), pitch, fit_.products(), pitch,
                                 sizeof(double) * geometry.target_vector() * geometry.vectors(),
                                 substamps.size(), cudaMemcpyDeviceToHost, stream_.get()));
  stream_.wait();
  return PlainSteps::lone_kernel_sums(substamps);
}

void PaperSteps::convolve_split(Side side, Output& output, int gpu_rows) {
  const KernelRecipe recipe{geometry, images_.basis(), fit_.upload_solution(output.solution)};
  const Finisher finisher(images_.planes(), side, images_.outputs(), pair.options, output.solution.front());
  const std::size_t tile_side = geometry.cell + 2 * geometry.r;
  const std::size_t shared_bytes =
      sizeof(double) * geometry.taps() + (2 * sizeof(float) + 1) * tile_side * tile_side;
  const Range rows = geometry.rows_of({0, gpu_rows});
  kernels_.use(choices_.merge_kernels ? 0 : cell_kernels_size(geometry), [&](double* kernels) {
    if (kernels != nullptr) make_cell_kernels(recipe, gpu_rows, kernels, stream_);
    cuda::launch(subtract_cells, block_per_cell(geometry, gpu_rows, shared_bytes), stream_, recipe, kernels,
                 finisher);
    write_frame(geometry, rows, finisher, stream_);
    images_.download(rows, stream_);
    if (gpu_rows < geometry.cells_y()) convolve_band(side, output, {gpu_rows, geometry.cells_y()});
    stream_.wait();
  });
}

}  // namespace reprise::subtraction
