// A thread makes both columns of one bin, from amplitudes in shared memory. The templates are symmetric, so a
// pair of amplitudes is added before it is multiplied; those of z and -z are conjugate, so both rows come
// from the same four products; and each pair serves four rows. That leaves it bound by arithmetic, or with no
// acceleration by shared memory.
#include "variants/pulsar/gpu/fast_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;
constexpr int rows_at_once = 4;

struct Products {
  float real_real = 0;
  float imaginary_imaginary = 0;
  float real_imaginary = 0;
  float imaginary_real = 0;

  __device__ void add(Amplitude value, Amplitude weight) {
    real_real += value.real * weight.real;
    imaginary_imaginary += value.imaginary * weight.imaginary;
    real_imaginary += value.real * weight.imaginary;
    imaginary_real += value.imaginary * weight.real;
  }
  [[nodiscard]] __device__ float power(float sign) const {
    return Amplitude{real_real - sign * imaginary_imaginary, imaginary_real + sign * real_imaginary}.power();
  }
};

__device__ Amplitude difference(Amplitude upper, Amplitude lower) {
  return {upper.real - lower.real, upper.imaginary - lower.imaginary};
}

// With no acceleration the weights are real, and a whole bin is its own amplitude.
__device__ float2 interpolate(const Amplitude* own, const Tap* __restrict__ taps) {
  Amplitude half{0, 0};
#pragma unroll
  for (int offset = 1; offset <= template_reach(0); ++offset) {
    const Amplitude pair = difference(own[offset], own[1 - offset]);
    const float weight = __ldg(&taps[offset].half.real);
    half = {half.real + weight * pair.real, half.imaginary + weight * pair.imaginary};
  }
  return {own->power(), half.power()};
}

// Makes the rows from `first_row`, and their mirror images. Those past the last row repeat it.
template <class Store>
__device__ void correlate_rows(const Amplitude* own, const Correlation& job, int first_row, Store store) {
  int rows[rows_at_once];
  const Tap* taps[rows_at_once];
  Products whole[rows_at_once];
  Products half[rows_at_once];
#pragma unroll
  for (int k = 0; k < rows_at_once; ++k) {
    rows[k] = min(first_row + k, job.shape.rows / 2);
    taps[k] = job.taps + rows[k] * job.taps_pitch;
    whole[k].add(*own, taps[k]->whole);
    whole[k].add(own[-template_reach(rows[k])], taps[k][-template_reach(rows[k])].whole);
  }
  Amplitude lower = *own;
#pragma unroll 4
  for (int offset = 1; offset <= template_reach(rows[rows_at_once - 1]); ++offset) {
    const Amplitude upper = own[offset];
    const Amplitude about_half = difference(upper, lower);
    lower = own[-offset];
    const Amplitude about_whole{upper.real + lower.real, upper.imaginary + lower.imaginary};
#pragma unroll
    for (int k = 0; k < rows_at_once; ++k) {
      const float4 tap = __ldg(reinterpret_cast<const float4*>(taps[k] + offset));
      whole[k].add(about_whole, {tap.x, tap.y});
      half[k].add(about_half, {tap.z, tap.w});
    }
  }
#pragma unroll
  for (int k = 0; k < rows_at_once; ++k) {
    store(rows[k], float2{whole[k].power(1), half[k].power(1)});
    store(-rows[k], float2{whole[k].power(-1), half[k].power(-1)});
  }
}

template <bool Accelerated>
__global__ void __launch_bounds__(block_size) correlate_bins(Correlation job, Tiles tiles) {
  auto* const staged = cuda::shared_memory<Amplitude>();
  const int series = tiles.line();
  const int margin = job.taps_pitch / 2;
  for (int k = threadIdx.x; k < block_size + 2 * margin; k += block_size) {
    const int bin = tiles.first() - margin + k;
    staged[k] = bin >= 0 && bin < job.bins ? job.spectra[series * job.spectrum_pitch + bin] : Amplitude{0, 0};
  }
  __syncthreads();
  const int column = 2 * (tiles.first() + threadIdx.x);
  if (column >= job.shape.columns) return;
  const Amplitude* const own = staged + margin + threadIdx.x;
  const auto store = [&](int row, float2 powers) {
    *reinterpret_cast<float2*>(job.planes + job.shape.index({series, row, column})) = powers;
  };
  store(0, interpolate(own, job.taps));
  for (int row = 1; Accelerated && row <= job.shape.rows / 2; row += rows_at_once)
    correlate_rows(own, job, row, store);
}

}  // namespace

void correlate_folded(const Correlation& job, cudaStream_t stream) {
  const Tiles tiles(job.shape.series, job.shape.columns / 2, block_size);
  cuda::launch(job.shape.rows > 1 ? correlate_bins<true> : correlate_bins<false>,
               {tiles.count, block_size, (block_size + job.taps_pitch) * sizeof(Amplitude)}, stream, job,
               tiles);
}

}  // namespace reprise::pulsar
