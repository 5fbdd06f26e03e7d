// A warp takes one run of about 80 bins. It finds the median by counting, with the powers in registers, which
// is bound by the counts' exchange between lanes. Scaling the run is bound by memory.
#include "harness/cuda/launch.cuh"
#include "variants/pulsar/gpu/normaliser.hpp"

namespace reprise::pulsar {
namespace {

using cuda::warp_size;

// The same windows in each of a batch's spectra.
struct Windows {
  Windows(const cuda::Buffer<Bins>& buffer, int spectra)
      : bins(buffer.data()), count(static_cast<unsigned>(buffer.size())), total(count * spectra) {}

  [[nodiscard]] cuda::Shape a_warp_each() const { return cuda::cover(std::size_t{total} * warp_size); }

  const Bins* bins;
  unsigned count;
  unsigned total;
};

__device__ unsigned warp_index() { return static_cast<unsigned>(cuda::thread_index() / warp_size); }
__device__ int lane() { return threadIdx.x % warp_size; }

// From Ampere on, one instruction reduces a warp's integers.
#if __CUDA_ARCH__ >= 800
__device__ int warp_sum(int value) { return __reduce_add_sync(cuda::all_lanes, value); }
__device__ int warp_min(int value) { return __reduce_min_sync(cuda::all_lanes, value); }
__device__ int warp_max(int value) { return __reduce_max_sync(cuda::all_lanes, value); }
#else
using cuda::warp_max;
using cuda::warp_min;
using cuda::warp_sum;
#endif

// The first few keys of each lane are held. Those of a long window are read again each time.
class WarpKeys {
 public:
  __device__ WarpKeys(const Amplitude* window, int count) : window_(window), count_(count) {
#pragma unroll
    for (int k = 0; k < held; ++k) keys_[k] = read(k * warp_size + lane());
  }

  __device__ int count_below(int limit) const {
    return warp_sum(fold(0, [&](int count, int key) { return count + (key < limit ? 1 : 0); }));
  }
  __device__ int least_from(int limit) const {
    return warp_min(
        fold(INT32_MAX, [&](int least, int key) { return key < limit ? least : min(least, key); }));
  }
  __device__ int greatest_below(int limit) const {
    return warp_max(
        fold(0, [&](int greatest, int key) { return key < limit ? max(greatest, key) : greatest; }));
  }

 private:
  static constexpr int held = 3;

  __device__ int read(int k) const { return k < count_ ? __float_as_int(window_[k].power()) : INT32_MAX; }

  template <class Combine>
  __device__ int fold(int value, Combine combine) const {
#pragma unroll
    for (const int key : keys_) value = combine(value, key);
#pragma unroll 1
    for (int k = held * warp_size; k < count_; k += warp_size) value = combine(value, read(k + lane()));
    return value;
  }

  const Amplitude* window_;
  int count_;
  int keys_[held];
};

__global__ void find_medians(const Amplitude* __restrict__ spectra, std::size_t pitch, Windows windows,
                             float* medians) {
  const unsigned index = warp_index();
  if (index >= windows.total) return;
  const Bins bins = windows.bins[index % windows.count];
  const auto [lower, upper] =
      middle_keys(WarpKeys(spectra + index / windows.count * pitch + bins.first, bins.count()), bins.count());
  if (lane() == 0) medians[index] = (__int_as_float(lower) + __int_as_float(upper)) / 2;
}

__global__ void take_logs(const float* medians, Windows runs, float* logs) {
  const std::size_t index = cuda::thread_index();
  if (index < runs.total) logs[index] = log_level(medians[index], runs.bins[index % runs.count]);
}

__global__ void find_levels(const float* medians, const float* logs, Windows runs, bool as_presto,
                            float* levels) {
  const auto index = static_cast<unsigned>(cuda::thread_index());
  if (index >= runs.total) return;
  const unsigned run = index % runs.count;
  levels[index] = as_presto ? level_of_median(medians[index])
                            : smooth_level(logs + (index - run), runs.bins, runs.count, run);
}

__global__ void flatten_runs(const float* levels, Windows runs, std::size_t pitch, Amplitude* spectra) {
  const unsigned index = warp_index();
  if (index >= runs.total) return;
  const unsigned run = index % runs.count;
  const Ramp ramp(levels + (index - run), runs.bins, runs.count, run);
  Amplitude* const spectrum = spectra + index / runs.count * pitch;
  for (int bin = ramp.bins.first + lane(); bin < ramp.bins.end; bin += warp_size)
    ramp.normalise(spectrum[bin], bin);
}

// One thread for each spectrum, since a range's skirts may reach into the next.
__global__ void clear_bins(Windows ignored, int count, int bins, std::size_t pitch, Amplitude* spectra) {
  if (cuda::thread_index() < static_cast<std::size_t>(count))
    clear_unwanted(spectra + cuda::thread_index() * pitch, bins, ignored.bins, ignored.count);
}

__global__ void scale_by_block(const float* medians, Windows blocks, Shape shape, int columns_per_bin,
                               float* planes) {
  const unsigned index = warp_index();
  if (index >= blocks.total) return;
  const unsigned line = index / blocks.count;
  const unsigned block = index % blocks.count;
  const float gain = gain_of_median(medians[line / shape.rows * blocks.count + block]);
  const Bins bins = blocks.bins[block];
  for (int column = bins.first * columns_per_bin + lane(); column < bins.end * columns_per_bin;
       column += warp_size)
    planes[std::size_t{line} * shape.columns + column] *= gain;
}

}  // namespace

Normaliser::Normaliser(const SearchPlan& plan, int batch, const cuda::Stream& stream)
    : plan_(plan),
      stream_(stream),
      runs_(stream.constant_copy(plan.runs)),
      block_windows_(stream.constant_copy(plan.block_windows)),
      block_bins_(stream.constant_copy(plan.block_bins)),
      ignored_(stream.constant_copy(plan.ignored)),
      run_medians_(batch * runs_.size()),
      logs_(run_medians_.size()),
      levels_(run_medians_.size()),
      block_medians_(batch * block_windows_.size()) {}

void Normaliser::normalise(Amplitude* spectra, int count) const {
  const std::size_t pitch = plan_.spectrum_pitch();
  const Windows runs(runs_, count);
  const Windows blocks(block_windows_, count);
  cuda::launch(find_medians, runs.a_warp_each(), stream_, spectra, pitch, runs, run_medians_.data());
  cuda::launch(take_logs, cuda::cover(runs.total), stream_, run_medians_.data(), runs, logs_.data());
  cuda::launch(find_levels, cuda::cover(runs.total), stream_, run_medians_.data(), logs_.data(), runs,
               plan_.settings.presto_levels, levels_.data());
  cuda::launch(flatten_runs, runs.a_warp_each(), stream_, levels_.data(), runs, pitch, spectra);
  cuda::launch(find_medians, blocks.a_warp_each(), stream_, spectra, pitch, blocks, block_medians_.data());
  cuda::launch(clear_bins, cuda::cover(count, warp_size), stream_, Windows(ignored_, 1), count, plan_.bins(),
               pitch, spectra);
}

void Normaliser::scale_blocks(float* planes, int count) const {
  const Windows blocks(block_bins_, count * plan_.sums.shape.rows);
  cuda::launch(scale_by_block, blocks.a_warp_each(), stream_, block_medians_.data(), blocks, plan_.sums.shape,
               plan_.columns_per_bin(), planes);
}

std::vector<float> Normaliser::middle_medians(int count) const {
  std::vector<float> medians(count);
  REPRISE_CUDA(cudaMemcpy2DAsync(medians.data(), sizeof(float), run_medians_.data() + runs_.size() / 2,
                                 runs_.size() * sizeof(float), sizeof(float), count, cudaMemcpyDefault,
                                 stream_));
  stream_.wait();
  return medians;
}

}  // namespace reprise::pulsar
