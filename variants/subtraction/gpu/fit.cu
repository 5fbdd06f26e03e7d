// Our kernels for the linear system, the scores and the fits of single substamps; fast_fill.cu has the rest
// of the fit. A hundred substamps cannot fill a GPU, so all of these are bound by the latency of their serial
// loops, and by launches. The paper's variants have kernels of their own, so tuning these moves no
// reproduction.
#include "variants/subtraction/gpu/fit.hpp"

#include "harness/cuda/launch.cuh"
#include "variants/subtraction/gpu/fast_fill.hpp"

namespace reprise::subtraction {
namespace {

constexpr int threads = 256;
constexpr int score_threads = 512;

// A thread for each element of the system, whose last column is the right-hand side. `terms` has each
// substamp's spatial terms.
__global__ void sum_system(Geometry geometry, const Substamp* substamps, int count, const double* terms,
                           const double* products, double* system) {
  const int unknowns = geometry.unknowns();
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= unknowns || column >= system_pitch(unknowns)) return;
  double sum = 0;
  if (column <= unknowns) {
    const Unknown first = geometry.unknown(row);
    const Unknown second = geometry.unknown(column);
    products += first.vector * geometry.vectors() + second.vector;
#pragma unroll 8
    for (int k = 0; k < count; ++k) {
      const double* term = terms + k * geometry.kernel_terms();
      sum += products[substamps[k].slot * geometry.products_size()] * term[first.term] * term[second.term];
    }
  }
  system[row * system_pitch(unknowns) + column] = sum;
}

__global__ void score_solution(Geometry geometry, Planes planes, const Substamp* substamps,
                               const double* vectors, const double* solution, double* scores) {
  __shared__ double weights[largest_basis];
  const Substamp substamp = substamps[blockIdx.x];
  vectors += substamp.slot * geometry.vectors_size();
  for (int m = threadIdx.x; m < geometry.basis; m += blockDim.x)
    weights[m] = geometry.coefficient(solution, m, substamp.centre);
  __syncthreads();
  Moments score;
  for (int k = threadIdx.x; k < geometry.substamp_pixels(); k += blockDim.x) {
    double model = 0;
#pragma unroll 8
    for (int m = 0; m < geometry.basis; ++m) model += weights[m] * vectors[m * geometry.vector_pitch() + k];
    substamp.add_to_score(score, geometry, planes, k, model + geometry.background(solution, substamp.centre));
  }
  const double mean = cuda::block_sum(score.sum) / cuda::block_sum(score.count);
  if (threadIdx.x == 0) scores[blockIdx.x] = mean;
}

__global__ void score_finally(Geometry geometry, OutputPlanes images, const Substamp* substamps,
                              double* scores) {
  Moments score;
  for (int k = threadIdx.x; k < geometry.substamp_pixels(); k += blockDim.x) {
    const Point at = substamps[blockIdx.x].pixel(geometry, k);
    add_to_final_score(score, images, geometry.index(at.x, at.y));
  }
  const double mean = cuda::block_sum(score.squares) / cuda::block_sum(score.count);
  if (threadIdx.x == 0) scores[blockIdx.x] = mean;
}

// Eliminates the unknowns from the last to the second. That leaves the kernel sum, with no substituting back.
__global__ void fit_alone(Geometry geometry, const Substamp* substamps, const double* products,
                          double* kernel_sums) {
  auto* const matrix = cuda::shared_memory<double>();
  const int unknowns = geometry.basis + 1;
  const int pitch = unknowns + 1;  // The right-hand side is column 0.
  products += substamps[blockIdx.x].slot * geometry.products_size();
  for (int k = threadIdx.x; k < unknowns * pitch; k += threads) {
    matrix[k] = products[k / pitch * geometry.vectors() +
                         (k % pitch == 0 ? geometry.target_vector() : k % pitch - 1)];
  }
  for (int last = unknowns - 1; last > 0; --last) {
    __syncthreads();
    const double* pivot_row = matrix + last * pitch;
    for (int row = threadIdx.x / cuda::warp_size; row < last; row += threads / cuda::warp_size) {
      const double factor = matrix[row * pitch + last + 1] / pivot_row[last + 1];
      for (int column = threadIdx.x % cuda::warp_size; column <= last; column += cuda::warp_size) {
        matrix[row * pitch + column] -= factor * pivot_row[column];
      }
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) kernel_sums[blockIdx.x] = matrix[0] / matrix[1];
}

unsigned count_of(std::span<const Substamp> substamps) { return static_cast<unsigned>(substamps.size()); }

}  // namespace

DeviceFit::DeviceFit(const Geometry& geometry, std::size_t slots, const DevicePair& images,
                     const cuda::Stream& stream)
    : geometry_(geometry),
      images_(images),
      stream_(stream),
      vectors_(slots * geometry.vectors_size()),
      products_(slots * geometry.products_size()),
      solution_(geometry.unknowns()),
      substamps_(slots),
      terms_(slots * geometry.kernel_terms()),
      figures_(slots),
      system_(static_cast<std::size_t>(geometry.unknowns()) * system_pitch(geometry.unknowns())) {}

// A copy from pageable memory has read its source when the call returns, so the caller's list need not last.
const Substamp* DeviceFit::upload(std::span<const Substamp> substamps) {
  stream_.upload(substamps_, substamps);
  return substamps_.data();
}

std::vector<double> DeviceFit::download_figures(std::size_t count) {
  std::vector<double> figures(count);
  stream_.copy(figures.data(), figures_.data(), count);
  stream_.wait();
  return figures;
}

void DeviceFit::fill(std::span<const Substamp> substamps) {
  fill_in_registers(geometry_, images_, upload(substamps), count_of(substamps), vectors_.data(),
                    products_.data(), stream_);
}

const double* DeviceFit::build_system(std::span<const Substamp> substamps) {
  stream_.upload(terms_, spatial_terms(geometry_, substamps));
  const unsigned unknowns = geometry_.unknowns();
  const dim3 block(cuda::warp_size, 4);
  const dim3 grid(pieces<unsigned>(system_pitch(unknowns), block.x), pieces(unknowns, block.y));
  cuda::launch(sum_system, {grid, block}, stream_, geometry_, upload(substamps), count_of(substamps),
               terms_.data(), products_.data(), system_.device.data());
  stream_.download(system_, system_.host.size());
  stream_.wait();
  return system_.host.data();
}

const double* DeviceFit::upload_solution(const std::vector<double>& solution) {
  stream_.upload(solution_, solution);
  return solution_.data();
}

std::vector<double> DeviceFit::score(std::span<const Substamp> substamps,
                                     const std::vector<double>& solution) {
  cuda::launch(score_solution, {count_of(substamps), score_threads}, stream_, geometry_, images_.planes(),
               upload(substamps), vectors_.data(), upload_solution(solution), figures_.data());
  return download_figures(substamps.size());
}

std::vector<double> DeviceFit::final_scores(std::span<const Substamp> substamps) {
  cuda::launch(score_finally, {count_of(substamps), score_threads}, stream_, geometry_, images_.outputs(),
               upload(substamps), figures_.data());
  return download_figures(substamps.size());
}

std::vector<double> DeviceFit::lone_kernel_sums(std::span<const Substamp> substamps) {
  const std::size_t bytes = sizeof(double) * (geometry_.basis + 1) * (geometry_.basis + 2);
  cuda::launch(fit_alone, {count_of(substamps), threads, bytes}, stream_, geometry_, upload(substamps),
               products_.data(), figures_.data());
  return download_figures(substamps.size());
}

}  // namespace reprise::subtraction
