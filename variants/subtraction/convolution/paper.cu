// The paper's Algorithms 2 to 5: a block for each cell and a thread for each pixel, after a launch that makes
// every cell's kernel. Each product needs a load and a conversion of its own, and those are the bound. One
// template serves them all, so that each variant differs from the one before it in one factor alone.
#include <string>

#include "harness/split.hpp"
#include "variants/subtraction/convolution/device_images.hpp"
#include "variants/subtraction/convolution/factories.hpp"
#include "variants/subtraction/convolution/plain.hpp"
#include "variants/subtraction/gpu/frame.cuh"
#include "variants/subtraction/published/cell_kernels.cuh"

namespace reprise::subtraction {
namespace {

template <Change C>
constexpr bool has_tile = C != Change::GlobalReads && C != Change::GlobalMemory;

// The floats from one row of the tile to the next. That decides which of a warp's reads share a bank.
int tile_pitch_of(const Setup<Convolution>& setup) {
  const int width = setup.input.geometry.kernel_width();
  const auto& given = setup.parameters;
  const auto pitch = static_cast<int>(
      (given.values.contains("pitch") ? given.number("pitch") : std::nullopt).value_or(2 * width));
  if (pitch < 2 * width - 1)
    throw Unavailable("this kernel's tile needs a pitch of at least " + std::to_string(2 * width - 1));
  return pitch;
}

template <Change C>
__global__ void __launch_bounds__(1024) convolve_cells(Geometry geometry, int tile_pitch, const float* image,
                                                       const double* kernels, double* sums, float* out) {
  const int width = geometry.kernel_width();  // Also the side of a cell.
  const Range columns = geometry.cell_columns(blockIdx.x);
  const Range rows = geometry.cell_rows(blockIdx.y);
  const double* kernel = kernels + cell_kernel_offset(geometry);
  const float* window = image + geometry.index(columns.first - geometry.r, rows.first - geometry.r);
  int pitch = geometry.width;

  // Calls `visit(x, y)` for this thread's pixels of a cell: one, unless the cell is larger than a block can
  // be.
  const auto for_own_pixels = [&](auto visit) {
    if constexpr (C == Change::TwoDimensions) {
      for (int y = threadIdx.y; y < width; y += blockDim.y) {
        for (int x = threadIdx.x; x < width; x += blockDim.x) visit(x, y);
      }
    } else {
      for (int k = threadIdx.x; k < width * width; k += blockDim.x) {
        C == Change::ThreadsSwapped ? visit(k / width, k % width) : visit(k % width, k / width);
      }
    }
  };

  if constexpr (has_tile<C>) {
    // As in the paper, the tile is two cells by two, and each thread loads its own pixel of each.
    auto* const shared_kernel = cuda::shared_memory<double>();
    auto* const tile = reinterpret_cast<float*>(shared_kernel + width * width);
    for_own_pixels([&](int x, int y) {
      shared_kernel[y * width + x] = kernel[y * width + x];
      for (int j = y; j < rows.size() + width - 1; j += width) {
        for (int i = x; i < columns.size() + width - 1; i += width)
          tile[j * tile_pitch + i] = window[j * pitch + i];
      }
    });
    __syncthreads();
    kernel = shared_kernel;
    window = tile;
    pitch = tile_pitch;
  }

  for_own_pixels([&](int x, int y) {
    if (x >= columns.size() || y >= rows.size()) return;
    const std::size_t at = geometry.index(columns.first + x, rows.first + y);
    double in_register;
    double& sum =
        C == Change::GlobalMemory ? sums[at] : in_register;  // Algorithm 3 adds up in global memory.
    sum = 0;
    for (int outer = 0; outer < width; ++outer) {
      for (int inner = 0; inner < width; ++inner) {
        const int i = C == Change::LoopsSwapped ? inner : outer;
        const int j = C == Change::LoopsSwapped ? outer : inner;
        sum += window[(y + j) * pitch + x + i] * kernel[j * width + i];
      }
    }
    out[at] = static_cast<float>(sum);
  });
}

template <Change C>
class PaperConvolution : public Variant<Convolution> {
 public:
  explicit PaperConvolution(const Setup<Convolution>& setup)
      : tile_pitch_(tile_pitch_of(setup)),
        images_(setup),
        kernels_(cell_kernels_size(setup.input.geometry)),
        sums_(C != Change::GlobalMemory ? 0 : setup.input.geometry.pixels()) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    run_beside(input, output, stages, input.geometry.cells_y(), [] {});
  }

 protected:
  /// The GPU takes the first `cell_rows` rows of cells, while the host does `host_work`.
  template <class HostWork>
  void run_beside(const Input& input, Output& output, Stages& stages, int cell_rows, HostWork host_work) {
    const Geometry& geometry = input.geometry;
    const Range rows = geometry.rows_of({0, cell_rows});
    {
      const auto scope = stages.scope("upload", stream_);
      images_.upload_kernel(input, stream_);
      images_.upload(input, {0, rows_read_through(geometry, {0, cell_rows})}, stream_);
    }
    {
      const auto scope = stages.scope("convolve", stream_);
      timeline::step("cell_kernels", [&] {
        make_cell_kernels({geometry, {geometry, images_.basis.data()}, images_.solution.data()}, cell_rows,
                          kernels_.data(), stream_);
      });
      const timeline::Range step("pixels");
      const std::size_t tile_bytes = sizeof(float) * 2 * geometry.kernel_width() * tile_pitch_;
      cuda::Shape shape = block_per_cell(geometry, cell_rows,
                                         has_tile<C> ? sizeof(double) * geometry.taps() + tile_bytes : 0);
      if (C == Change::TwoDimensions)
        shape.block = dim3(std::min(geometry.cell, 32), std::min(geometry.cell, 32));
      cuda::launch(convolve_cells<C>, shape, stream_, geometry, tile_pitch_, images_.in.data(),
                   kernels_.data(), sums_.data(), images_.out.data());
      write_frame(geometry, rows, ZeroFrame{images_.out.data()}, stream_);
    }
    {
      const auto scope = stages.scope("download", stream_);
      images_.download(geometry, output, rows, stream_);
    }
    host_work();
    stream_.wait();
  }

 private:
  int tile_pitch_;
  cuda::Stream stream_;
  DeviceImages images_;
  cuda::Buffer<double> kernels_;
  cuda::Buffer<double> sums_;
};

class SplitByRows final : public Hybrid<Convolution, PaperConvolution<Change::None>> {
 public:
  explicit SplitByRows(const Setup<Convolution>& setup) : Hybrid(setup) {
    calibrate(setup, setup.input.geometry.cells_y());
  }

 private:
  // The GPU's three stages are all queued before the CPU starts, so the two work at once.
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_rows) override {
    run_beside(input, output, stages, gpu_rows, [&] {
      const auto scope = stages.scope("convolve_on_cpu");
      if (gpu_rows < input.geometry.cells_y())
        convolve_plainly(input, output, {gpu_rows, input.geometry.cells_y()}, /*parallel=*/true);
    });
  }
};

}  // namespace

std::unique_ptr<Variant<Convolution>> paper_convolution(const Setup<Convolution>& setup, Change change) {
  switch (change) {
    case Change::GlobalReads:
      return std::make_unique<PaperConvolution<Change::GlobalReads>>(setup);
    case Change::GlobalMemory:
      return std::make_unique<PaperConvolution<Change::GlobalMemory>>(setup);
    case Change::TwoDimensions:
      return std::make_unique<PaperConvolution<Change::TwoDimensions>>(setup);
    case Change::LoopsSwapped:
      return std::make_unique<PaperConvolution<Change::LoopsSwapped>>(setup);
    case Change::ThreadsSwapped:
      return std::make_unique<PaperConvolution<Change::ThreadsSwapped>>(setup);
    case Change::None:
      break;
  }
  return std::make_unique<PaperConvolution<Change::None>>(setup);
}

std::unique_ptr<Variant<Convolution>> split_by_rows(const Setup<Convolution>& setup) {
  return std::make_unique<SplitByRows>(setup);
}

}  // namespace reprise::subtraction
