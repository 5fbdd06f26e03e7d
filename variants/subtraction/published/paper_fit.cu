// The paper's kernels W, Q, B, M and B2, and the scoring of substamps. A hundred substamps cannot fill a GPU,
// so all of these are bound by the latency of their serial loops, and by launches.
#include "variants/subtraction/published/paper_fit.hpp"

#include "harness/cuda/launch.cuh"

namespace reprise::subtraction {
namespace {

constexpr int threads = 256;
constexpr int partition_columns = cuda::warp_size;

// W: a block for each substamp and vector. Every basis function is separable, so it is filtered down the
// columns into shared memory, and then along the rows.
__global__ void filter_basis_w(Geometry geometry, Planes planes, BasisView basis, const Substamp* substamps,
                               double* vectors) {
  auto* const filtered_down = cuda::shared_memory<double>();
  const Substamp substamp = substamps[blockIdx.x];
  const int m = blockIdx.y;
  double* const vector = vectors + substamp.slot * geometry.vectors_size() + m * geometry.vector_pitch();
  for (int k = threadIdx.x; k < geometry.vector_pitch(); k += threads) {
    vector[k] = m >= geometry.basis && k < geometry.substamp_pixels()
                    ? substamp.plain_vector(geometry, planes, m, k)
                    : 0;
  }
  if (m >= geometry.basis) return;

  const Plane image = substamp.convolved == Template ? planes.template_image : planes.science;
  const int side = geometry.substamp_width();
  const int reach = geometry.r + geometry.s;
  const int patch_side = 2 * reach + 1;
  const auto add_function = [&](int function, double sign) {
    for (int k = threadIdx.x; k < side * patch_side; k += threads) {
      std::size_t i = geometry.index(substamp.centre.x - reach + k % patch_side,
                                     substamp.centre.y - reach + k / patch_side);
      double sum = 0;
#pragma unroll 7
      for (int t = 0; t < geometry.kernel_width(); ++t, i += geometry.width)
        sum += basis.down(function)[t] * image.value(i);
      filtered_down[k] = sum;
    }
    __syncthreads();
    for (int k = threadIdx.x; k < geometry.substamp_pixels(); k += threads) {
      const double* row = filtered_down + k / side * patch_side + k % side;
      double sum = 0;
#pragma unroll 7
      for (int t = 0; t < geometry.kernel_width(); ++t) sum += basis.across(function)[t] * row[t];
      vector[k] += sign * sum;
    }
    __syncthreads();
  };
  add_function(m, 1);
  if (basis.less_first(m)) add_function(0, -1);
}

// Q: a thread for each product of two vectors, which pass through shared memory 32 pixels at a time. With the
// target vector among the columns, it does B's work too.
__global__ void multiply_vectors_q(Geometry geometry, const Substamp* substamps, const double* vectors,
                                   int columns, double* products) {
  __shared__ double of_rows[32][partition_columns + 1];
  __shared__ double of_columns[partition_columns][partition_columns + 1];
  const int slot = substamps[blockIdx.x].slot;
  const int first_column = blockIdx.y * partition_columns;
  const int row = blockIdx.z * blockDim.y + threadIdx.y;
  const int column = first_column + threadIdx.x;
  vectors += slot * geometry.vectors_size();
  double sum = 0;
  for (int first = 0; first < geometry.vector_pitch(); first += partition_columns) {
    const int k = first + threadIdx.x;
    const auto element = [&](int m) {
      return m < geometry.vectors() && k < geometry.vector_pitch() ? vectors[m * geometry.vector_pitch() + k]
                                                                   : 0;
    };
    of_rows[threadIdx.y][threadIdx.x] = element(row);
#pragma unroll 8
    for (int c = threadIdx.y; c < partition_columns; c += blockDim.y)
      of_columns[c][threadIdx.x] = element(first_column + c);
    __syncthreads();
    for (int i = 0; i < partition_columns; ++i) sum += of_rows[threadIdx.y][i] * of_columns[threadIdx.x][i];
    __syncthreads();
  }
  if (row < geometry.target_vector() && column < columns) {
    products[slot * geometry.products_size() + row * geometry.vectors() + column] = sum;
  }
}

// B: a warp for each product with the target vector.
__global__ void multiply_target_b(Geometry geometry, const Substamp* substamps, const double* vectors,
                                  double* products) {
  const int slot = substamps[blockIdx.x].slot;
  const int row = blockIdx.y;
  const int target = geometry.target_vector();
  vectors += slot * geometry.vectors_size();
  double sum = 0;
  for (int k = threadIdx.x; k < geometry.vector_pitch(); k += cuda::warp_size) {
    sum += vectors[row * geometry.vector_pitch() + k] * vectors[target * geometry.vector_pitch() + k];
  }
  sum = cuda::warp_sum(sum);
  if (threadIdx.x == 0) products[slot * geometry.products_size() + row * geometry.vectors() + target] = sum;
}

struct SystemSums {
  Geometry geometry;
  const Substamp* substamps;
  int count;
  const double* terms;  // For each substamp, the spatial terms at its centre.
  const double* products;

  __device__ double element(int row, int column) const {
    const Unknown first = geometry.unknown(row);
    const Unknown second = geometry.unknown(column);
    const double* product = products + first.vector * geometry.vectors() + second.vector;
    double sum = 0;
#pragma unroll 8
    for (int k = 0; k < count; ++k) {
      const double* term = terms + k * geometry.kernel_terms();
      sum += product[substamps[k].slot * geometry.products_size()] * term[first.term] * term[second.term];
    }
    return sum;
  }
};

// M: a thread for each element. With one more column, it does B2's work too.
__global__ void sum_matrix_m(SystemSums sums, int columns, double* system) {
  const int unknowns = sums.geometry.unknowns();
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int pitch = system_pitch(unknowns);
  if (row < unknowns && column < pitch)
    system[row * pitch + column] = column < columns ? sums.element(row, column) : 0;
}

__global__ void sum_right_side_b2(SystemSums sums, double* system) {
  const int unknowns = sums.geometry.unknowns();
  const int row = cuda::thread_index();
  if (row < unknowns) system[row * system_pitch(unknowns) + unknowns] = sums.element(row, unknowns);
}

__global__ void score_substamps(Geometry geometry, Planes planes, const Substamp* substamps,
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

unsigned count_of(std::span<const Substamp> substamps) { return static_cast<unsigned>(substamps.size()); }

}  // namespace

PaperFit::PaperFit(const Geometry& geometry, std::size_t slots, const DevicePair& images,
                   const cuda::Stream& stream, const PaperChoices& choices)
    : geometry_(geometry),
      images_(images),
      stream_(stream),
      choices_(choices),
      vectors_(slots * geometry.vectors_size()),
      products_(slots * geometry.products_size()),
      solution_(geometry.unknowns()),
      substamps_(slots, choices),
      terms_(slots * geometry.kernel_terms(), choices),
      system_(std::size_t(geometry.unknowns()) * system_pitch(geometry.unknowns()), choices),
      scores_(slots, choices),
      host_system_(std::size_t(geometry.unknowns()) * system_pitch(geometry.unknowns())),
      system_pin_(host_system_) {}

// A copy from pageable memory has left that memory when the call returns, so the caller's list may go.
template <class Step>
void PaperFit::with_substamps(std::span<const Substamp> substamps, Step step) {
  substamps_.use(substamps.size(), [&](Substamp* listed) {
    stream_.copy(listed, substamps.data(), substamps.size());
    step(listed);
  });
}

void PaperFit::fill(std::span<const Substamp> substamps) {
  const Geometry& g = geometry_;
  const unsigned count = count_of(substamps);
  const unsigned rows = g.target_vector();
  const unsigned columns = choices_.merge_kernels ? rows + 1 : rows;
  const std::size_t filtered_bytes = sizeof(double) * g.substamp_width() * (g.substamp_width() + 2 * g.r);
  with_substamps(substamps, [&](const Substamp* listed) {
    cuda::launch(filter_basis_w, {dim3(count, g.vectors()), threads, filtered_bytes}, stream_, g,
                 images_.planes(), images_.basis(), listed, vectors_.data());
    const dim3 partition(partition_columns, choices_.partition_rows);
    cuda::launch(multiply_vectors_q,
                 {dim3(count, pieces(columns, partition.x), pieces(rows, partition.y)), partition}, stream_,
                 g, listed, vectors_.data(), columns, products_.data());
    if (choices_.merge_kernels) return;
    cuda::launch(multiply_target_b, {dim3(count, rows), cuda::warp_size}, stream_, g, listed, vectors_.data(),
                 products_.data());
  });
}

const double* PaperFit::build_system(std::span<const Substamp> substamps) {
  const std::vector<double> host_terms = spatial_terms(geometry_, substamps);
  const unsigned unknowns = geometry_.unknowns();
  const dim3 partition(partition_columns, choices_.partition_rows);
  const dim3 grid(pieces<unsigned>(system_pitch(unknowns), partition.x), pieces(unknowns, partition.y));
  with_substamps(substamps, [&](const Substamp* listed) {
    terms_.use(host_terms.size(), [&](double* terms) {
      stream_.copy(terms, host_terms.data(), host_terms.size());
      const SystemSums sums{geometry_, listed, static_cast<int>(substamps.size()), terms, products_.data()};
      system_.use(host_system_.size(), [&](double* system) {
        cuda::launch(sum_matrix_m, {grid, partition}, stream_, sums,
                     choices_.merge_kernels ? unknowns + 1 : unknowns, system);
        if (!choices_.merge_kernels)
          cuda::launch(sum_right_side_b2, cuda::cover(unknowns, cuda::warp_size), stream_, sums, system);
        stream_.copy(host_system_.data(), system, host_system_.size());
        stream_.wait();
      });
    });
  });
  return host_system_.data();
}

const double* PaperFit::upload_solution(const std::vector<double>& solution) {
  stream_.upload(solution_, solution);
  return solution_.data();
}

std::vector<double> PaperFit::score(std::span<const Substamp> substamps,
                                    const std::vector<double>& solution) {
  std::vector<double> results(substamps.size());
  with_substamps(substamps, [&](const Substamp* listed) {
    scores_.use(results.size(), [&](double* scores) {
      cuda::launch(score_substamps, {count_of(substamps), 512}, stream_, geometry_, images_.planes(), listed,
                   vectors_.data(), upload_solution(solution), scores);
      stream_.copy(results.data(), scores, results.size());
      stream_.wait();
    });
  });
  return results;
}

}  // namespace reprise::subtraction
