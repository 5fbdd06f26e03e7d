// The histogram at the rate of shared memory's atomics, whatever the data. Each lane has a column of counters
// in a bank of its own, so no two lanes of a warp ever collide. A thread makes 32 patterns at once
// (model/faces.hpp), and skips them if they are all empty or all full.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/gpu/fast.hpp"
#include "variants/minkowski/model/faces.hpp"

namespace reprise::minkowski {
namespace {

constexpr int threads = 512;
constexpr int blocks_per_multiprocessor = 2;
constexpr unsigned row_bytes = cuda::warp_size * sizeof(unsigned);

__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    count_columns(Bitmap bitmap, Columns columns, Counts* counts) {
  __shared__ unsigned counters[pattern_count][cuda::warp_size];
  bitmap.words += blockIdx.y * bitmap.word_count();
  counts += blockIdx.y;
  for (int k = threadIdx.x; k < pattern_count * cuda::warp_size; k += threads) (&counters[0][0])[k] = 0;
  __syncthreads();

  const unsigned lane = threadIdx.x % cuda::warp_size;
  unsigned full_words = 0;
  const auto visit = [&](const Faces<std::uint32_t>& lower, const Faces<std::uint32_t>& upper) {
    if ((lower.any() | upper.any()) == 0) return;
    if ((lower.all() & upper.all()) == ~0U) {
      ++full_words;
      return;
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const std::uint32_t patterns = lower.patterns(upper, k);
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        // One dot product picks the byte, scales it, and adds the lane's offset.
        const unsigned offset = __dp4a(patterns, row_bytes << (8 * byte), lane * unsigned(sizeof(unsigned)));
        atomicAdd(reinterpret_cast<unsigned*>(reinterpret_cast<char*>(counters) + offset), 1U);
      }
    }
  };
  for (std::int64_t column = cuda::thread_index(); column < columns.count(); column += gridDim.x * threads)
    columns.walk(bitmap, column, visit);
  atomicAdd(&counters[pattern_count - 1][lane], full_words * word_bits);
  __syncthreads();

  // Pattern 0 is what the others leave, since cells past a row's end look empty too.
  Count total = 0;
  if (threadIdx.x > 0 && threadIdx.x < pattern_count) {
    for (int k = 0; k < cuda::warp_size; ++k) total += counters[threadIdx.x][(lane + k) % cuda::warp_size];
    if (total > 0) atomicAdd(&counts->patterns[threadIdx.x], total);
  }
  total = cuda::block_sum(total);
  if (threadIdx.x == 0)
    atomicAdd(counts->patterns.data(), (blockIdx.x == 0 ? columns.cells.count.voxels() : 0) - total);
}

void launch_columns(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream, int batch,
                    int blocks_on_each) {
  constexpr std::int64_t most_cells_in_block = std::int64_t{1} << 30;  // Keeps the counters from overflowing.
  const std::int64_t resident = std::max(1, cuda::multiprocessor_count() * blocks_on_each / batch);
  const std::int64_t words = Columns{cells}.count();
  // Tall columns repay their start; several for each thread even out the work.
  const Columns columns{cells, int(std::clamp<std::int64_t>(words / (4 * resident * threads), 4, 32))};
  const std::int64_t blocks = std::max(std::min(resident, pieces<std::int64_t>(columns.count(), threads)),
                                       pieces(words * word_bits, most_cells_in_block));
  cuda::launch(count_columns, {dim3(blocks, batch), threads}, stream, bitmap, columns, counts);
}

}  // namespace

void count_fast(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream, int batch) {
  launch_columns(bitmap, cells, counts, stream, batch, blocks_per_multiprocessor);
}

void count_fast_beside(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) {
  launch_columns(bitmap, cells, counts, stream, 1, blocks_per_multiprocessor / 2);
}

}  // namespace reprise::minkowski
