// A block makes a tile of times for up to 32 neighbouring trials, from windows of the channels that it holds
// in shared memory (model/delay_window.hpp). Bytes are added four at a time, for 256 channels before the
// halves of a word could overflow. It is bound by shared memory, at one byte for each addition.
#include "harness/cuda/launch.cuh"
#include "variants/pulsar/gpu/fast_steps.hpp"
#include "variants/pulsar/model/delay_window.hpp"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;
constexpr int warps = block_size / cuda::warp_size;
constexpr int trials_per_warp = DelayWindow::most_trials / warps;
constexpr int words_per_thread = DelayWindow::tile_words / cuda::warp_size;
constexpr int channels_per_round = 256;

// The sums of four bytes. The odd ones are added apart, and the even ones are what is left of the whole
// words.
struct PackedSums {
  __device__ void add(unsigned first, unsigned second) {
    whole += first + second;
    odd += __byte_perm(first, 0, 0x4341) + __byte_perm(second, 0, 0x4341);
  }
  [[nodiscard]] __device__ float4 plus(float4 earlier) const {
    const unsigned even = whole - (odd << 8);
    return {earlier.x + (even & 0xffff), earlier.y + (odd & 0xffff), earlier.z + (even >> 16),
            earlier.w + (odd >> 16)};
  }

  unsigned whole = 0;
  unsigned odd = 0;
};

// `Channels` of them are held at once, each loaded by one warp.
template <int Channels>
struct Windows {
  alignas(16) int offsets[DelayWindow::most_trials][Channels];  // In bytes, from the start of `words`.
  unsigned words[Channels][DelayWindow::words];
};

// One warp's view of a channel. Each lane has the delay of one trial, in rising order.
struct Source {
  __device__ Source(const Dedispersion& job, int channel, int tile_word, int own_delay)
      : delay(own_delay),
        window(__shfl_sync(cuda::all_lanes, delay, 0)),
        used(window.used_words(__shfl_sync(cuda::all_lanes, delay, cuda::warp_size - 1))) {
    if (channel >= job.channel_count) return;
    const int first = tile_word + window.first_word;
    words = static_cast<const unsigned*>(job.channels) + channel * (job.pitch / 4) + first;
    present = min(static_cast<int>(job.pitch / 4) - first, used + 1);
  }

  int delay;
  DelayWindow window;
  int used;
  const unsigned* words = nullptr;
  // The words after these count as zeros. They belong to a channel or to times past the last.
  int present = 0;
};

__device__ int delay_of(const Dedispersion& job, int channel, double dm) {
  return channel < job.channel_count ? delay_at(dm, job.delays_per_dm[channel]) : 0;
}

// Each lane asks for one line of the window, which then arrives while the windows before it are added.
__device__ void prefetch_window(const Source& source) {
  const int word = threadIdx.x % cuda::warp_size * 32;
  if (word - 31 < source.present && source.present > 0)
    asm volatile("prefetch.global.L1 [%0];" ::"l"(source.words + min(word, source.present - 1)));
}

template <int Channels>
__device__ void load_window(const Source& source, Windows<Channels>& windows) {
  const int slot = threadIdx.x / cuda::warp_size;
  const int lane = threadIdx.x % cuda::warp_size;
  const int used = source.used;
  windows.offsets[lane][slot] = 4 * (slot * DelayWindow::words + source.window.offset(source.delay));
  constexpr int at_once = 5;
  for (int first = lane; first < used; first += at_once * cuda::warp_size) {
    const auto word_at = [from = source.words + first, left = source.present - first](int k) {
      return k < left ? __ldg(from + k) : 0;
    };
    unsigned low[at_once];
    unsigned high[at_once];
#pragma unroll
    for (int k = 0; k < at_once; ++k) {
      low[k] = word_at(k * cuda::warp_size);
      high[k] = word_at(k * cuda::warp_size + 1);
    }
#pragma unroll
    for (int k = 0; k < at_once; ++k) {
      const int word = first + k * cuda::warp_size;
#pragma unroll
      for (int copy = 0; copy < 4; ++copy) {
        if (word < used)
          windows.words[slot][copy * DelayWindow::copy_words + word] =
              __funnelshift_r(low[k], high[k], 8 * copy);
      }
    }
  }
}

template <int Channels>
__device__ void add_windows(const Windows<Channels>& windows, int trial,
                            PackedSums (&sums)[words_per_thread]) {
  const char* const own = reinterpret_cast<const char*>(&windows.words[0][threadIdx.x % cuda::warp_size]);
#pragma unroll
  for (int channel = 0; channel < Channels; channel += 2) {
    const auto* const first = reinterpret_cast<const unsigned*>(own + windows.offsets[trial][channel]);
    const auto* const second = reinterpret_cast<const unsigned*>(own + windows.offsets[trial][channel + 1]);
#pragma unroll
    for (int k = 0; k < words_per_thread; ++k)
      sums[k].add(first[k * cuda::warp_size], second[k * cuda::warp_size]);
  }
}

// Neighbouring blocks take the same times at other DMs, and so share them in the L2 cache.
template <int Channels>
__global__ void __launch_bounds__(block_size, 2) add_packed(Dedispersion job, int group_size) {
  auto& windows = *cuda::shared_memory<Windows<Channels>>();
  const int warp = threadIdx.x / cuda::warp_size;
  const int lane = threadIdx.x % cuda::warp_size;
  const int groups = pieces(job.trials, group_size);
  const int first_trial = blockIdx.x % groups * group_size;
  const int trials = min(group_size, job.trials - first_trial);
  const int tile_word = blockIdx.x / groups * DelayWindow::tile_words;
  const double dm = job.dms[first_trial + min(lane, trials - 1)];

  int delay = delay_of(job, warp, dm);
  for (int round = 0; round < job.channel_count; round += channels_per_round) {
    PackedSums sums[trials_per_warp][words_per_thread];
    for (int channel = round; channel < min(round + channels_per_round, job.channel_count);
         channel += Channels) {
      __syncthreads();
      if (warp < Channels) {
        const int next = channel + warp + Channels;
        const int own_delay = delay;
        delay = delay_of(job, next, dm);
        load_window(Source(job, channel + warp, tile_word, own_delay), windows);
        prefetch_window(Source(job, next, tile_word, delay));
      }
      __syncthreads();
#pragma unroll
      for (int t = 0; t < trials_per_warp; ++t) {
        if (t * warps + warp < trials) add_windows(windows, t * warps + warp, sums[t]);
      }
    }
#pragma unroll
    for (int t = 0; t < trials_per_warp; ++t) {
      auto* const series =
          reinterpret_cast<float4*>(job.series + (first_trial + t * warps + warp) * job.series_pitch);
#pragma unroll
      for (int k = 0; k < words_per_thread; ++k) {
        const int word = tile_word + k * cuda::warp_size + lane;
        if (t * warps + warp < trials && word <= (job.samples - 1) / 4)
          series[word] = sums[t][k].plus(round == 0 ? float4{} : series[word]);
      }
    }
  }
}

template <int Channels>
void launch_packed(const Dedispersion& job, int group_size, cudaStream_t stream) {
  const unsigned blocks = static_cast<unsigned>(pieces(job.samples, 4 * DelayWindow::tile_words)) *
                          pieces(job.trials, group_size);
  cuda::launch(add_packed<Channels>, {blocks, block_size, sizeof(Windows<Channels>)}, stream, job,
               group_size);
}

}  // namespace

void add_packed_channels(const Dedispersion& job, const SearchPlan& plan, cudaStream_t stream) {
  const int group_size = trials_in_window(std::span(plan.dms).subspan(job.first_trial, job.trials),
                                          std::ranges::max(plan.delays_per_dm));
  // Two blocks should fit a multiprocessor, so that one adds while the other loads.
  if (cuda::shared_memory_limit() >= 2 * sizeof(Windows<8>)) {
    launch_packed<8>(job, group_size, stream);
  } else {
    launch_packed<4>(job, group_size, stream);
  }
}

}  // namespace reprise::pulsar
