// Strips of cells with columns of sums in registers (gpu/strips.cuh), bound by the fp64 units; or, where they
// gain, the matrix units (matrix_cells.cu). The image goes through in bands on three streams, so that one
// band's upload, another's convolution and a third's download run at once; the whole is then bound by the
// transfers.
#include "variants/subtraction/convolution/device_images.hpp"
#include "variants/subtraction/convolution/factories.hpp"
#include "variants/subtraction/convolution/matrix_cells.hpp"
#include "variants/subtraction/gpu/frame.cuh"
#include "variants/subtraction/gpu/strips.cuh"

namespace reprise::subtraction {
namespace {

template <class Pixel, int N>
__global__ void __launch_bounds__(strip_threads)
    convolve_strips(Strips<double, Pixel> strips, int first_cell_row, const double* collapsed,
                    const float* image, float* out) {
  const Strip<double, Pixel, N> strip(strips, first_cell_row);
  strip.load_tile([&](std::size_t i) { return __ldg(image + i); });
  strip.make_kernels(collapsed, [](double tap) { return tap; });
  __syncthreads();
  double sums[N] = {};
  strip.accumulate(sums, [](double tap) { return tap; });
  out += strips.geometry.index(strip.origin().x, strip.origin().y);
  const int rows = strip.rows();
#pragma unroll
  for (int k = 0; k < N; ++k, out += strips.geometry.width) {
    if (k < rows) *out = static_cast<float>(sums[k]);
  }
}

class CudaTuned : public Variant<Convolution> {
 public:
  explicit CudaTuned(const Setup<Convolution>& setup)
      : images_(setup),
        collapsed_(setup.input.geometry),
        strips_(setup.input.geometry),
        bands_(setup.parameters.number("bands")
                   ? std::min(setup.parameters.integer("bands"), setup.input.geometry.cells_y())
                   : strips_.bands(4)),
        on_matrix_units_(setup.parameters.text("multipliers") == "auto" &&
                         suits_matrix_units(setup.input.geometry)),
        rows_in_wave_(on_matrix_units_ ? cell_rows_in_wave(setup.input.geometry) : 1) {}

  Metrics metrics() const override { return {{"on_matrix_units", on_matrix_units_}}; }

  void run(const Input& input, Output& output, Stages& stages) override {
    const Geometry& geometry = input.geometry;
    const double* collapsed = nullptr;
    for (int k = 0; k < bands_; ++k) {
      const Range band = geometry.band_in_waves(k, bands_, rows_in_wave_);
      {
        const auto scope = stages.scope("upload", uploads_);
        if (k == 0) images_.upload_kernel(input, uploads_);
        images_.upload(input,
                       {rows_read_through(geometry, {0, band.first}), rows_read_through(geometry, band)},
                       uploads_);
      }
      work_.wait_for(uploads_);
      {
        const auto scope = stages.scope("convolve", work_);
        if (k == 0) {
          collapsed = collapsed_.make({geometry, images_.basis.data()}, images_.solution.data(), work_);
          write_frame(geometry, {0, geometry.height}, ZeroFrame{images_.out.data()}, work_);
        }
        if (on_matrix_units_) {
          convolve_on_matrix_units(geometry, band, collapsed, images_.in.data(), images_.out.data(), work_);
        } else if (strips_.shared_bytes() <= shared_memory_limit_) {
          convolve(strips_, band, collapsed);
        } else {
          // Pixels kept as fp64 need converting only once, but for the widest kernels they do not fit.
          convolve(Strips<double, float>(geometry), band, collapsed);
        }
      }
      downloads_.wait_for(work_);
      const auto scope = stages.scope("download", downloads_);
      images_.download(geometry, output, geometry.rows_of(band), downloads_);
    }
    downloads_.wait();
  }

 private:
  template <class Pixel>
  void convolve(const Strips<double, Pixel>& strips, Range band, const double* collapsed) {
    strips.with_height([&](auto height) {
      cuda::launch(convolve_strips<Pixel, decltype(height)::value>, strips.shape(band), work_, strips,
                   band.first, collapsed, images_.in.data(), images_.out.data());
    });
  }

  std::size_t shared_memory_limit_ = cuda::shared_memory_limit();
  cuda::Stream uploads_{"uploads"};
  cuda::Stream work_;
  cuda::Stream downloads_{"downloads"};
  DeviceImages images_;
  CollapsedBasis collapsed_;
  Strips<double, double> strips_;
  int bands_;
  bool on_matrix_units_;
  double rows_in_wave_;
};

}  // namespace

std::unique_ptr<Variant<Convolution>> tuned_on_gpu(const Setup<Convolution>& setup) {
  return std::make_unique<CudaTuned>(setup);
}

}  // namespace reprise::subtraction
