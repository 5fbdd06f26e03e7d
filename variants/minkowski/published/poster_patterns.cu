// The poster's BPFD: each thread walks a strand of cells and counts in shared memory, and the block then adds
// its totals to the global ones. Private counters take 32 KiB for 64 threads, so few warps fit a
// multiprocessor and the latency of shared memory is the bound. Counters shared by a warp lift that limit,
// and are bound by the atomics.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/model/strands.hpp"
#include "variants/minkowski/published/poster.hpp"

namespace reprise::minkowski {
namespace {

constexpr int poster_threads = 64;

// A histogram for each `Sharers` threads, one after another.
template <class Counter, int Sharers, class Strands>
__global__ void count_strands(Bitmap bitmap, Strands strands, Counts* counts) {
  auto* const counters = cuda::shared_memory<Counter>();
  const int threads = blockDim.x * blockDim.y;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int histograms = threads / Sharers;
  for (int k = thread; k < histograms * pattern_count * int(sizeof(Counter)) / 4; k += threads)
    reinterpret_cast<std::uint32_t*>(counters)[k] = 0;
  __syncthreads();

  const auto tally = [own = counters + thread / Sharers * pattern_count](unsigned pattern) {
    if constexpr (Sharers == 1) {
      ++own[pattern];
    } else {
      atomicAdd(own + pattern, 1U);
    }
  };
  const std::int64_t strand = std::int64_t{blockIdx.x} * threads + thread;
  if (strand < strands.count()) strands.walk(bitmap, strand, tally);
  __syncthreads();

  for (int pattern = thread; pattern < pattern_count; pattern += threads) {
    unsigned total = 0;
    for (int k = 0; k < histograms; ++k) total += counters[k * pattern_count + pattern];
    if (total > 0) atomicAdd(&counts->patterns[pattern], Count{total});
  }
}

template <class Counter, int Sharers, class Strands>
void count(const Bitmap& bitmap, Strands strands, dim3 block, Counts* counts, cudaStream_t stream) {
  const unsigned threads = block.x * block.y;
  cuda::launch(count_strands<Counter, Sharers, Strands>,
               {cuda::cover(strands.count(), threads).grid, block,
                threads / Sharers * pattern_count * sizeof(Counter)},
               stream, bitmap, strands, counts);
}

}  // namespace

void count_as_poster(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) {
  count<std::uint16_t, 1>(bitmap, RowStrands<1, 1>{cells}, poster_threads, counts, stream);
}

void count_in_2d_blocks(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) {
  count<std::uint16_t, 1>(bitmap, RowStrands<8, 8>{cells}, dim3(8, 8), counts, stream);
}

void count_with_loops_swapped(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) {
  count<std::uint16_t, 1>(bitmap, PillarStrands{cells}, poster_threads, counts, stream);
}

void count_in_large_blocks(const Bitmap& bitmap, const Cells& cells, int warps, Counts* counts,
                           cudaStream_t stream) {
  count<unsigned, cuda::warp_size>(bitmap, RowStrands<1, 1>{cells}, warps * cuda::warp_size, counts, stream);
}

}  // namespace reprise::minkowski
