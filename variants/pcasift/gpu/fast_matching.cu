// A squared distance is two norms less twice a dot product, which takes half the arithmetic of the
// differences. That form loses digits, so it only screens: a pair that might be among the two nearest, even
// with its rounding allowed for, has its distance taken from the differences. A thread holds four queries,
// and the candidates pass through shared memory. It is bound by the multiply-adds.
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/model/matching.hpp"

namespace reprise::pcasift {
namespace {

constexpr int block_size = 128;  // This is also the number of candidates in a tile.
constexpr int queries_per_thread = 4;
constexpr int blocks_per_multiprocessor = 2;
constexpr int quads = descriptor_length / 4;
// Both forms of a distance are together within 160 rounding errors of the sum of the two norms.
constexpr float safe_half = 0.5F * (1 - 2e-5F);

struct Lists {
  const float4* queries;
  const float4* candidates;
  int query_count;
  int candidate_count;
  int slice_length;  // Each row of the grid takes this many candidates.
};

__device__ float add_product(float4 first, float4 second, float sum) {
  return fmaf(first.w, second.w,
              fmaf(first.z, second.z, fmaf(first.y, second.y, fmaf(first.x, second.x, sum))));
}

__device__ float squared_distance(const float4 (&query)[quads], const float4* candidate) {
  float sum = 0;
#pragma unroll
  for (int k = 0; k < quads; ++k) {
    const float4 gap{candidate[k].x - query[k].x, candidate[k].y - query[k].y, candidate[k].z - query[k].z,
                     candidate[k].w - query[k].w};
    sum = add_product(gap, gap, sum);
  }
  return sum;
}

// Returns a little under half of its squared norm.
__device__ float load_descriptor(const float4* from, float4* to) {
  float norm = 0;
#pragma unroll
  for (int k = 0; k < quads; ++k) {
    const float4 quad = from[k];
    to[k] = quad;
    norm = add_product(quad, quad, norm);
  }
  return safe_half * norm;
}

__global__ void __launch_bounds__(block_size, blocks_per_multiprocessor)
    search_slices(Lists lists, Nearest* by_slice) {
  __shared__ float4 tile[block_size][quads];
  __shared__ float tile_halves[block_size];
  const int first_query = blockIdx.x * queries_per_thread * block_size + threadIdx.x;
  float4 queries[queries_per_thread][quads];
  float halves[queries_per_thread];
  float bars[queries_per_thread];  // A candidate whose score is under this is surely farther than the next
                                   // nearest.
  Nearest nearest[queries_per_thread];
#pragma unroll
  for (int q = 0; q < queries_per_thread; ++q) {
    const std::size_t query = min(first_query + q * block_size, lists.query_count - 1);
    halves[q] = load_descriptor(lists.queries + query * quads, queries[q]);
    bars[q] = -HUGE_VALF;
  }

  const int end = min((blockIdx.y + 1) * lists.slice_length, lists.candidate_count);
  for (int first = blockIdx.y * lists.slice_length; first < end; first += block_size) {
    const int count = min(block_size, end - first);
    __syncthreads();
    const std::size_t own = min(first + static_cast<int>(threadIdx.x), end - 1);
    tile_halves[threadIdx.x] = load_descriptor(lists.candidates + own * quads, tile[threadIdx.x]);
    __syncthreads();
    // Two candidates at a time halve the waits for shared memory and for the branch.
    for (int pair = 0; pair < count; pair += 2) {
      float scores[2][queries_per_thread] = {};
#pragma unroll
      for (int k = 0; k < quads; ++k) {
#pragma unroll
        for (int n = 0; n < 2; ++n) {
          const float4 quad = tile[pair + n][k];
#pragma unroll
          for (int q = 0; q < queries_per_thread; ++q)
            scores[n][q] = add_product(queries[q][k], quad, k == 0 ? -tile_halves[pair + n] : scores[n][q]);
        }
      }
      // A score that has overflowed is no reason to pass a candidate over.
      bool are_all_far = isfinite(tile_halves[pair] + tile_halves[pair + 1]);
#pragma unroll
      for (int q = 0; q < queries_per_thread; ++q)
        are_all_far &= (scores[0][q] < bars[q]) & (scores[1][q] < bars[q]);
      if (are_all_far) continue;
#pragma unroll
      for (int n = 0; n < 2; ++n) {
        int c = pair + n;
        asm volatile(
            ""
            : "+r"(c));  // Otherwise the compiler keeps both candidates in registers for this rare path.
#pragma unroll
        for (int q = 0; q < queries_per_thread; ++q) {
          if (c == count || (scores[n][q] < bars[q] && isfinite(tile_halves[c]))) continue;
          nearest[q].consider(squared_distance(queries[q], tile[c]), first + c);
          if (isfinite(halves[q])) bars[q] = halves[q] - nearest[q].next / 2;
        }
      }
    }
  }
#pragma unroll
  for (int q = 0; q < queries_per_thread; ++q) {
    if (const int query = first_query + q * block_size; query < lists.query_count)
      by_slice[std::size_t{blockIdx.y} * lists.query_count + query] = nearest[q];
  }
}

// Leaves the answer in the first slice's place.
__global__ void join_slices(Nearest* by_slice, int slices, std::size_t queries) {
  if (cuda::thread_index() >= queries) return;
  Nearest joined;
  for (int slice = 0; slice < slices; ++slice) {
    const Nearest part = by_slice[slice * queries + cuda::thread_index()];
    joined.consider(part.best, part.place);
    joined.consider(part.next, part.place);
  }
  by_slice[cuda::thread_index()] = joined;
}

// Slices fill the GPU, and its last wave of blocks. But each starts with nothing to screen by, which costs as
// much as so many more candidates.
int best_slices(int blocks, int candidates) {
  constexpr std::int64_t start_cost = 3000;
  const std::int64_t in_wave = blocks_per_multiprocessor * cuda::multiprocessor_count();
  const auto cost = [&](int slices) {
    return pieces(std::int64_t{blocks} * slices, in_wave) * (pieces(candidates, slices) + start_cost);
  };
  int best = 1;
  for (int slices = 2; slices <= 8 * in_wave / std::max(blocks, 1); ++slices) {
    if (cost(slices) < cost(best)) best = slices;
  }
  return best;
}

class GpuMatchingSteps final : public MatchingSteps {
 public:
  GpuMatchingSteps(const Matching::Input& input, Matching::Output& output)
      : input_(input),
        output_(output),
        pins_{cuda::Pin(input.queries), cuda::Pin(input.candidates), cuda::Pin(output.nearest)},
        queries_(input.queries.size()),
        candidates_(input.candidates.size()),
        blocks_(pieces<int>(input.query_count(), queries_per_thread * block_size)),
        slices_(best_slices(blocks_, static_cast<int>(input.candidate_count()))),
        by_slice_(slices_ * input.query_count()) {}

  StageClock& clock(Stages& /*stages*/) override { return stream_; }

  void upload(Stages& stages) override {
    const auto scope = stages.scope("upload", stream_);
    stream_.upload(queries_, input_.queries);
    stream_.upload(candidates_, input_.candidates);
  }

  void search() override {
    const auto count = static_cast<int>(input_.candidate_count());
    const auto start = [](std::span<const Descriptor> borrowed, const cuda::Buffer<Descriptor>& own) {
      return reinterpret_cast<const float4*>(borrowed.empty() ? own.data() : borrowed.data());
    };
    const Lists lists{start(input_.queries_on_gpu, queries_), start(input_.candidates_on_gpu, candidates_),
                      static_cast<int>(input_.query_count()), count, pieces(count, slices_)};
    cuda::launch(search_slices, {dim3(blocks_, slices_), block_size}, stream_, lists, by_slice_.data());
    cuda::launch(join_slices, cuda::cover(input_.query_count()), stream_, by_slice_.data(), slices_,
                 input_.query_count());
  }

  void download(Stages& stages) override {
    {
      const auto scope = stages.scope("download", stream_);
      stream_.copy(output_.nearest.data(), by_slice_.data(), input_.query_count());
    }
    stream_.wait();
  }

 private:
  const Matching::Input& input_;
  Matching::Output& output_;
  cuda::Stream stream_;
  std::array<cuda::Pin, 3> pins_;
  cuda::Buffer<Descriptor> queries_;
  cuda::Buffer<Descriptor> candidates_;
  int blocks_;
  int slices_;
  cuda::Buffer<Nearest> by_slice_;
};

}  // namespace

std::unique_ptr<MatchingSteps> Matching::gpu_steps(const Input& input, Output& output) {
  return std::make_unique<GpuMatchingSteps>(input, output);
}

}  // namespace reprise::pcasift
