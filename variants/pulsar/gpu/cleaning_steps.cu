// The cleaning's passes, with the CPU's arithmetic shared out among threads: a warp measures a block, and a
// block of threads summarises a channel or bridges a stretch. The passes over all the samples read each once,
// so the memory's bandwidth bounds them.
#include "harness/cuda/launch.cuh"
#include "variants/pulsar/gpu/cleaning_steps.hpp"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;

struct Warp {
  __device__ static int rank() { return threadIdx.x % cuda::warp_size; }
  __device__ static int size() { return cuda::warp_size; }
  __device__ static double sum(double value) { return cuda::warp_sum(value); }
};

struct Block {
  __device__ static int rank() { return threadIdx.x; }
  __device__ static int size() { return block_size; }
  __device__ static void sync() { __syncthreads(); }
  __device__ static double sum(double value) { return cuda::block_sum(value); }

  __device__ static float max(float value) {
    __shared__ float of_warps[block_size / cuda::warp_size];
    value = cuda::warp_max(value);
    __syncthreads();
    if (Warp::rank() == 0) of_warps[threadIdx.x / cuda::warp_size] = value;
    __syncthreads();
    for (const float other : of_warps) value = fmaxf(value, other);
    return value;
  }

  // The median's bits are found from the highest down, in a code that puts floats in the order of integers.
  __device__ static float median(const float* values, int count) {
    constexpr unsigned sign = 0x80000000U;
    const auto value_of = [](unsigned code) {
      return __uint_as_float((code & sign) != 0 ? code ^ sign : ~code);
    };
    unsigned code = 0;
    for (unsigned bit = sign; bit != 0; bit >>= 1U) {
      const float tried = value_of(code | bit);
      int not_above = 0;
      for (int k = rank(); k < count; k += block_size) not_above += values[k] >= tried ? 0 : 1;
      if (cuda::block_sum(not_above) <= count / 2) code |= bit;
    }
    return value_of(code);
  }
};

// Samples that one instruction, or a few, can load.
template <class T, int Length>
struct alignas(Length * sizeof(T) < 16 ? Length * sizeof(T) : 16) Packed {
  T values[Length];

  __device__ T operator[](int k) const { return values[k]; }
};

constexpr int samples_per_thread = 4;

template <class T>
__global__ void measure_blocks(DeviceChannels channels, Blocks blocks, BlockStatistics* statistics) {
  const std::size_t index = cuda::thread_index() / cuda::warp_size;
  const auto number = static_cast<int>(index / blocks.count);
  if (number >= channels.count) return;
  const auto* const groups = reinterpret_cast<const Packed<T, group_length>*>(
      channels.row<T>(number) + blocks.at(index % blocks.count).first);
  const BlockStatistics own = measure_block(Warp{}, blocks.groups(), [&](int k) { return groups[k]; });
  if (Warp::rank() == 0) statistics[index] = own;
}

// `all` points at the arrays of channel 0.
__global__ void summarise_channels(Blocks blocks, ChannelArrays all, ChannelStatistics* statistics) {
  const std::size_t first = std::size_t{blockIdx.x} * blocks.count;
  const ChannelStatistics own =
      summarise_channel(Block{}, blocks,
                        {all.blocks + first, all.skipped, all.measured + first, all.means + first,
                         all.values + first, all.powers + first});
  if (threadIdx.x == 0) statistics[blockIdx.x] = own;
}

template <class T>
__global__ void add_weighted_channels(DeviceChannels channels, const float* weights, float* sum) {
  const std::size_t index = cuda::thread_index();
  if (index * samples_per_thread >= static_cast<std::size_t>(channels.samples)) return;
  Packed<float, samples_per_thread> sums{};
#pragma unroll 8
  for (int number = 0; number < channels.count; ++number) {
    const auto samples =
        reinterpret_cast<const Packed<T, samples_per_thread>*>(channels.row<T>(number))[index];
    for (int k = 0; k < samples_per_thread; ++k)
      sums.values[k] += weights[number] * static_cast<float>(samples[k]);
  }
  reinterpret_cast<Packed<float, samples_per_thread>*>(sum)[index] = sums;
}

template <class T>
__global__ void bridge_stretches(DeviceChannels channels, const Bins* stretches, const Bins* of_channel) {
  const Bins own = of_channel[blockIdx.x];
  const BrokenChannel<T> broken{channels.row<T>(blockIdx.x), channels.samples, stretches + own.first,
                                own.count()};
  for (int k = blockIdx.y; k < own.count(); k += gridDim.y) broken.bridge(Block{}, k);
}

template <class T>
__global__ void rescale_channels(DeviceChannels channels, const Scaling* scalings) {
  const Scaling scaling = scalings[blockIdx.x];
  if (scaling.changes_nothing()) return;
  auto* const groups = reinterpret_cast<Packed<T, group_length>*>(channels.row<T>(blockIdx.x));
  for (int k = blockIdx.y * block_size + threadIdx.x; k < pieces(channels.samples, group_length);
       k += gridDim.y * block_size) {
    Packed<T, group_length> group = groups[k];
    for (T& value : group.values) value = scaling.apply(value);
    groups[k] = group;
  }
}

// Each channel gets enough blocks to fill the GPU, or to do its `items` at once if that takes fewer.
cuda::Shape shape_by_channel(int channels, int items) {
  constexpr int enough = 8192;
  return {dim3(channels, std::min(items, pieces(enough, channels))), block_size};
}

template <class T>
std::vector<float> fetch(const T* row, int samples, const cuda::Stream& stream) {
  std::vector<T> stored(samples);
  stream.copy(stored.data(), row, samples);
  stream.wait();
  return {stored.begin(), stored.end()};
}

}  // namespace

GpuCleaningSteps::GpuCleaningSteps(const Observation& observation, DeviceChannels channels,
                                   const cuda::Stream& stream)
    : channels_(channels),
      has_bytes_(observation.has_bytes()),
      is_series_(observation.kind == Observation::Kind::Series),
      stream_(stream),
      blocks_(channels.samples),
      powers_(static_cast<std::size_t>(channels.count) * blocks_.count),
      of_blocks_(powers_.host.size()),
      measured_(powers_.host.size()),
      means_(powers_.host.size()),
      values_(powers_.host.size()),
      skipped_(blocks_.count),
      of_channels_(channels.count),
      weights_(channels.count),
      sum_(channels.samples),
      sum_on_gpu_(is_series_ ? 0 : round_up(channels.samples, samples_per_thread)),
      stretches_of_channel_(channels.count),
      scalings_(channels.count) {}

ChannelSurvey GpuCleaningSteps::survey(const std::vector<char>& skipped) {
  stream_.upload(skipped_, skipped);
  cuda::launch(has_bytes_ ? measure_blocks<std::uint8_t> : measure_blocks<float>,
               cuda::cover(of_blocks_.size() * cuda::warp_size), stream_, channels_, blocks_,
               of_blocks_.data());
  cuda::launch(summarise_channels, {static_cast<unsigned>(channels_.count), block_size}, stream_, blocks_,
               ChannelArrays{of_blocks_.data(), skipped_.data(), measured_.data(), means_.data(),
                             values_.data(), powers_.device.data()},
               of_channels_.data());
  std::vector<ChannelStatistics> channels(channels_.count);
  stream_.download(powers_, powers_.host.size());
  stream_.copy(channels.data(), of_channels_.data(), channels.size());
  stream_.wait();
  return {channels, blocks_, powers_.host};
}

std::span<const float> GpuCleaningSteps::sum_channels(const std::vector<float>& weights) {
  if (!is_series_) {
    stream_.upload(weights_, weights);
    cuda::launch(has_bytes_ ? add_weighted_channels<std::uint8_t> : add_weighted_channels<float>,
                 cuda::cover(pieces(channels_.samples, samples_per_thread)), stream_, channels_,
                 weights_.data(), sum_on_gpu_.data());
  }
  stream_.copy(sum_.data(), is_series_ ? channels_.row<float>(0) : sum_on_gpu_.data(), channels_.samples);
  stream_.wait();
  return sum_;
}

std::vector<float> GpuCleaningSteps::channel(int number) {
  return has_bytes_ ? fetch(channels_.row<std::uint8_t>(number), channels_.samples, stream_)
                    : fetch(channels_.row<float>(number), channels_.samples, stream_);
}

void GpuCleaningSteps::bridge(const Stretches& stretches) {
  cuda::make_room(stretches_, stretches.all.size());
  stream_.upload(stretches_, stretches.all);
  stream_.upload(stretches_of_channel_, stretches.of_channel);
  cuda::launch(
      has_bytes_ ? bridge_stretches<std::uint8_t> : bridge_stretches<float>,
      shape_by_channel(channels_.count, std::ranges::max(stretches.of_channel, {}, &Bins::count).count()),
      stream_, channels_, stretches_.data(), stretches_of_channel_.data());
  stream_.wait();  // The caller's lists may end when this returns.
}

void GpuCleaningSteps::rescale(const std::vector<Scaling>& scalings) {
  stream_.upload(scalings_, scalings);
  cuda::launch(has_bytes_ ? rescale_channels<std::uint8_t> : rescale_channels<float>,
               shape_by_channel(channels_.count, pieces(channels_.samples, group_length * block_size)),
               stream_, channels_, scalings_.data());
  stream_.wait();
}

}  // namespace reprise::pulsar
