// A thread walks up a column of cells, so it sorts each face once, and records where each pattern begins and
// ends in its block's table in shared memory. A whole table would not fit there. So half of the blocks take
// the patterns with an odd number of corners, and the others those with an even number. It is bound by the
// atomic additions in shared memory.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/gpu/sweep_steps.hpp"

namespace reprise::minkowski {
namespace {

constexpr int rank_threads = 256;
constexpr int voxels_in_run = 2048;  // What a warp ranks at a time.
constexpr int table_threads = 1024;
constexpr int cells_in_column = 64;
// A pattern's lowest bit follows from the others and its parity. The odd pitch spreads ranks over the banks.
constexpr int table_pitch = pattern_count / 2 + 1;

template <class T>
__global__ void __launch_bounds__(rank_threads)
    rank_voxels(Field field, RankGrid grid, Bounds bounds, const Threshold* thresholds, int count,
                Rank* ranks, Count* nans) {
  __shared__ Rank by_byte[rank_threads];
  const bool are_bytes = sizeof(T) == 1 && field.count == 1;
  if (are_bytes) by_byte[threadIdx.x] = rank_of(threadIdx.x, thresholds, count);
  __syncthreads();

  const int runs = pieces(grid.corners.x, voxels_in_run);
  const std::int64_t warps = std::int64_t{gridDim.x} * rank_threads / cuda::warp_size;
  Count own_nans = 0;
  for (std::int64_t run = cuda::thread_index() / cuda::warp_size; run < runs * grid.corners.rows();
       run += warps) {
    const std::int64_t row = run / runs;
    const int y = static_cast<int>(row % grid.corners.y) + grid.cells.origin;
    const int z = static_cast<int>(row / grid.corners.y) + grid.cells.origin_z;
    const bool is_inside = y >= 0 && y < field.extent.y && z >= 0 && z < field.extent.z;
    const T* const voxels = is_inside ? field.row<T>(y, z) : nullptr;
    const int first = static_cast<int>(run % runs) * voxels_in_run;
    const int end = min(first + voxels_in_run, grid.corners.x);
    const auto rank_each = [&](auto rank_at) {
      // The loads come before the stores, so that several are in flight.
      constexpr int at_once = 8;
      for (int start = first + threadIdx.x % cuda::warp_size; start < end;
           start += at_once * cuda::warp_size) {
        Rank found[at_once];
#pragma unroll
        for (int k = 0; k < at_once; ++k) {
          const int x = start + k * cuda::warp_size + grid.cells.origin;
          found[k] = is_inside && x >= 0 && x < field.extent.x ? rank_at(x) : 0;
        }
#pragma unroll
        for (int k = 0; k < at_once; ++k) {
          if (const int corner = start + k * cuda::warp_size; corner < end)
            ranks[row * grid.corners.x + corner] = found[k];
        }
      }
    };
    if (are_bytes) {
      rank_each([&](int x) { return by_byte[static_cast<std::uint8_t>(voxels[x])]; });
    } else {
      rank_each([&](int x) {
        const double value = field.value(voxels, x);
        own_nans += is_nan(value) && z >= bounds.first_own_plane() ? 1 : 0;
        return rank_of(value, thresholds, count);
      });
    }
  }
  if (own_nans > 0) atomicAdd(nans, own_nans);
}

template <unsigned Parity>
__device__ void record_column(const Rank* face, int cells, Extent corners, int* table) {
  const auto entry = [&](unsigned rank, unsigned pattern) {
    return &table[rank * table_pitch + pattern / 2];
  };
  // In a uniform region every cell becomes full at one rank, so those are counted in runs.
  unsigned full_rank = 0;
  int full_cells = 0;
  auto lower = sorted_face(face, corners.x);
#pragma unroll 2
  for (int z = 0; z < cells; ++z) {
    face += corners.plane();
    const auto upper = sorted_face(face, corners.x);
    const auto keys = sorted_cell(lower, upper);
    lower = upper;
    unsigned pattern = 0;
#pragma unroll
    for (unsigned k = 0; k < 7; ++k) {
      pattern |= CornerKey::bit(keys[k]);
      const unsigned begins = CornerKey::rank(keys[k]);
      const unsigned ends = CornerKey::rank(keys[k + 1]);
      if ((k + 1) % 2 != Parity || begins == ends) continue;
      atomicAdd(entry(begins, pattern), 1);
      atomicSub(entry(ends, pattern), 1);
    }
    if (Parity == 0 && CornerKey::rank(keys[7]) != full_rank) {
      if (full_rank > 0) atomicAdd(entry(full_rank, pattern_count - 1), full_cells);
      full_rank = CornerKey::rank(keys[7]);
      full_cells = 0;
    }
    ++full_cells;
  }
  if (full_rank > 0) atomicAdd(entry(full_rank, pattern_count - 1), full_cells);
}

__global__ void __launch_bounds__(table_threads)
    record_changes(const Rank* ranks, RankGrid grid, int count, PatternChanges* found) {
  int* const table = cuda::shared_memory<int>();
  const int entries = (count + 1) * table_pitch;
  for (int k = threadIdx.x; k < entries; k += table_threads) table[k] = 0;
  __syncthreads();

  const unsigned parity = blockIdx.x % 2;
  const Extent cells = grid.cells.count;
  const std::int64_t columns = cells.plane() * pieces(cells.z, cells_in_column);
  for (std::int64_t column = std::int64_t{blockIdx.x / 2} * table_threads + threadIdx.x; column < columns;
       column += std::int64_t{gridDim.x / 2} * table_threads) {
    const std::int64_t row = column / cells.x;
    const int z = static_cast<int>(row / cells.y) * cells_in_column;
    const Rank* const face =
        ranks + grid.corners.index(static_cast<int>(column % cells.x), static_cast<int>(row % cells.y), z);
    const int height = min(cells_in_column, cells.z - z);
    if (parity == 0) {
      record_column<0>(face, height, grid.corners, table);
    } else {
      record_column<1>(face, height, grid.corners, table);
    }
  }
  __syncthreads();

  for (int k = threadIdx.x; k < entries; k += table_threads) {
    const unsigned high_bits = k % table_pitch;
    if (table[k] != 0)
      atomicAdd(&found->changes[k / table_pitch][2 * high_bits + (__popc(high_bits) + parity) % 2],
                static_cast<Count>(table[k]));
  }
}

}  // namespace

int GpuSweepSteps::longest_sweep() {
  return std::min(static_cast<int>(cuda::shared_memory_limit() / (table_pitch * sizeof(int))) - 1,
                  most_in_sweep);
}

GpuSweepSteps::GpuSweepSteps(const Minkowski::Input& input, Minkowski::Output& output,
                             std::vector<Sweep> sweeps)
    : Steps(input.spacing),
      input_(input),
      output_(output),
      sweeps_(std::move(sweeps)),
      input_pin_(input.voxels),
      voxels_(input.borrowed != nullptr ? 0 : input.bytes()),
      ranks_(RankGrid::room_for(input.extent)),
      found_(sweeps_.size()) {
  for (const Sweep& sweep : sweeps_) thresholds_.push_back(stream_.constant_copy(sweep.thresholds));
}

void GpuSweepSteps::upload(Stages& stages) {
  if (input_.borrowed != nullptr) return;
  const auto scope = stages.scope("upload", stream_);
  stream_.copy(voxels_.data(), input_.voxels.data(), input_.bytes());
}

void GpuSweepSteps::pack(std::size_t k) {
  PatternChanges* const found = found_.device.data() + k;
  cuda::clear(found, 1, stream_);
  with_voxel_type(input_.type, [&]<class T>(T) {
    cuda::launch(rank_voxels<T>, {8U * cuda::multiprocessor_count(), rank_threads}, stream_,
                 input_.field(voxels_.data()), RankGrid(input_.extent, input_.bounds), input_.bounds,
                 thresholds_[k].data(), static_cast<int>(thresholds_[k].size()), ranks_.data(), &found->nans);
  });
}

void GpuSweepSteps::count(std::size_t k) {
  const RankGrid grid(input_.extent, input_.bounds);
  const Extent cells = grid.cells.count;
  const auto count = static_cast<int>(thresholds_[k].size());
  // A pair of blocks has too few cells to overflow a counter.
  const std::int64_t pairs =
      std::min(pieces<std::int64_t>(cells.plane() * pieces(cells.z, cells_in_column), table_threads),
               std::max<std::int64_t>(cuda::multiprocessor_count() / 2, (cells.voxels() >> 29U) + 1));
  cuda::launch(record_changes,
               {static_cast<unsigned>(2 * pairs), table_threads, (count + 1) * table_pitch * sizeof(int)},
               stream_, ranks_.data(), grid, count, found_.device.data() + k);
}

void GpuSweepSteps::download(Stages& stages) {
  {
    const auto scope = stages.scope("download", stream_);
    stream_.download(found_, sweeps_.size());
  }
  stream_.wait();
  const auto scope = stages.scope("functionals");
  for (std::size_t k = 0; k < sweeps_.size(); ++k)
    sweeps_[k].add_up(found_.host[k], Cells(input_.extent, input_.bounds), output_.counts);
}

}  // namespace reprise::minkowski
