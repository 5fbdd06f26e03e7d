// Strips of cells with columns of sums in registers (gpu/strips.cuh), bound by the fp64 units. The image goes
// through in bands on three streams, so that one band's upload, another's convolution and a third's download
// run at once; the whole is then bound by the transfers.
#include "variants/subtraction/convolution/device_images.hpp"
#include "variants/subtraction/gpu/frame.cuh"
#include "variants/subtraction/gpu/strips.cuh"

namespace reprise::subtraction {
namespace {

// An fp32 pixel that widens to fp64 in three integer operations, where a conversion would hold up the fp64
// units. The exponent is not rebiased, so the result is exactly the pixel over `scale`, for zeros and
// denormals too.
struct NarrowPixel {
  static constexpr double scale = 0x1p896;
  int bits;

  __device__ void operator=(float value) { bits = __float_as_int(value); }
  __device__ operator double() const {
    return __hiloint2double((bits >> 3) & int(0x8fffffff), int(unsigned(bits) << 29));
  }
};

using DoubleStrips = Strips<double, NarrowPixel>;

template <int N>
__global__ void __launch_bounds__(strip_threads, 4)
    convolve_strips(DoubleStrips strips, int first_cell_row, const double* collapsed, const float* image,
                    float* out) {
  const Strip<double, NarrowPixel, N> strip(strips, first_cell_row);
  strip.load_tile([&](std::size_t i) { return __ldg(image + i); });
  strip.make_kernels(collapsed, [](double tap) { return tap * NarrowPixel::scale; });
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
                   : strips_.bands(3)) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const Geometry& geometry = input.geometry;
    const double* collapsed = nullptr;
    for (int k = 0; k < bands_; ++k) {
      const Range band = geometry.band(k, bands_);
      {
        const auto scope = stages.scope("upload", uploads_);
        if (k == 0) images_.upload_kernel(input, uploads_);
        images_.upload(input,
                       {rows_read_through(geometry, {0, band.first}), rows_read_through(geometry, band)},
                       uploads_);
      }
      work_.follow(uploads_);
      {
        const auto scope = stages.scope("convolve", work_);
        if (k == 0) {
          collapsed = collapsed_.make({geometry, images_.basis.data()}, images_.solution.data(), work_);
          write_frame(geometry, {0, geometry.height}, ZeroFrame{images_.out.data()}, work_);
        }
        strips_.with_height([&](auto height) {
          cuda::launch(convolve_strips<decltype(height)::value>, strips_.shape(band), work_, strips_,
                       band.first, collapsed, images_.in.data(), images_.out.data());
        });
      }
      downloads_.follow(work_);
      const auto scope = stages.scope("download", downloads_);
      images_.download(geometry, output, geometry.rows_of(band), downloads_);
    }
    downloads_.wait();
  }

 private:
  cuda::Stream uploads_;
  cuda::Stream work_;
  cuda::Stream downloads_;
  DeviceImages images_;
  CollapsedBasis collapsed_;
  DoubleStrips strips_;
  int bands_;
};

const RegisterVariant<Convolution, CudaTuned> registration{{
    .name = "cuda-tuned",
    .description = "columns of sums in registers, with upload, convolution and download overlapped",
    .needs = Needs::Gpu,
    .parameters =
        {{"bands", "pieces that the image goes through in", "auto", Numbers::Whole, 1, 64, {"auto"}}},
}};

}  // namespace
}  // namespace reprise::subtraction
