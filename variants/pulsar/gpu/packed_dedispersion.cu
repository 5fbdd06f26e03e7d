// Bytes are added four at a time, in the halves of two words, for 256 channels before those could overflow. A
// delay that is no multiple of four costs a second load and a shift. It is bound by the L1 cache.
#include "harness/cuda/launch.cuh"
#include "variants/pulsar/gpu/fast_steps.hpp"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;  // This is also the number of channels in a group.
constexpr int words_per_thread = 4;
constexpr int tile = 4 * words_per_thread * block_size;

__global__ void __launch_bounds__(block_size) add_packed(Dedispersion job) {
  __shared__ int delays[block_size];
  const int trial = blockIdx.x % job.trials;
  int words[words_per_thread];
  float4 sums[words_per_thread] = {};
#pragma unroll
  for (int k = 0; k < words_per_thread; ++k)  // Threads past the end repeat the last word.
    words[k] = min((blockIdx.x / job.trials * words_per_thread + k) * block_size + threadIdx.x,
                   (job.samples - 1) / 4);

  for (int first = 0; first < job.channel_count; first += block_size) {
    const int count = min(block_size, job.channel_count - first);
    __syncthreads();
    if (static_cast<int>(threadIdx.x) < count)
      delays[threadIdx.x] = delay_at(job.dms[trial], job.delays_per_dm[first + threadIdx.x]);
    __syncthreads();
    unsigned even[words_per_thread] = {};
    unsigned odd[words_per_thread] = {};
#pragma unroll 4
    for (int channel = 0; channel < count; ++channel) {
      const unsigned delay = delays[channel];
      const unsigned* const row =
          static_cast<const unsigned*>(job.channels) + (first + channel) * (job.pitch / 4) + delay / 4;
#pragma unroll
      for (int k = 0; k < words_per_thread; ++k) {
        const unsigned four = __funnelshift_r(__ldg(row + words[k]), __ldg(row + words[k] + 1), 8 * delay);
        even[k] += four & 0x00ff00ffU;
        odd[k] += __byte_perm(four, 0, 0x4341);
      }
    }
#pragma unroll
    for (int k = 0; k < words_per_thread; ++k)
      sums[k] = {sums[k].x + (even[k] & 0xffff), sums[k].y + (odd[k] & 0xffff), sums[k].z + (even[k] >> 16),
                 sums[k].w + (odd[k] >> 16)};
  }
#pragma unroll
  for (int k = 0; k < words_per_thread; ++k)
    reinterpret_cast<float4*>(job.series + trial * job.series_pitch)[words[k]] = sums[k];
}

}  // namespace

void add_packed_channels(const Dedispersion& job, cudaStream_t stream) {
  cuda::launch(add_packed, {static_cast<unsigned>(pieces(job.samples, tile)) * job.trials, block_size},
               stream, job);
}

}  // namespace reprise::pulsar
