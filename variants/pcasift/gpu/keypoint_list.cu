// A warp builds a site's histogram in whole numbers, so that the order of its additions does not matter. Each
// keypoint then joins a linked list for its line, and its place is the line's start plus its rank in that
// list: no sort, and no count on the host. The latency of scattered loads bounds it.
#include <cub/device/device_scan.cuh>

#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/keypoint_list.hpp"
#include "variants/pcasift/model/orientation.hpp"

namespace reprise::pcasift {
namespace {

constexpr int warps = 4;
constexpr int tally_ints = sizeof(Tally) / sizeof(int);
// A gradient is under 1.5 and the weights add up to under 190, so a bin stays below 2^32.
constexpr float vote_unit = 1 << 23;

struct FromGaussians {
  const float* gaussians;

  __device__ DifferenceOfLevels dog(const Octave& octave) const {
    return {gaussians + octave.start(0), octave};
  }
  __device__ float2 gradient(const Octave& octave, int level, int x, int y) const {
    const float* const pixel = gaussians + octave.start(level) + (y * octave.pitch + x);
    return {pixel[1] - pixel[-1], pixel[octave.pitch] - pixel[-octave.pitch]};
  }
};

struct FromStored : StoredStacks {
  __device__ StoredLevels dog(const Octave& octave) const {
    return {differences + octave.start(0, difference_levels), octave};
  }
  __device__ float2 gradient(const Octave& octave, int level, int x, int y) const {
    const std::int64_t place = octave.start(level - 1, intervals) + octave.at(x, y);
    return {rightward[place], downward[place]};
  }
};

template <class Pyramid>
__device__ void vote(const Pyramid& pyramid, const Octave& octave, const Keypoint& keypoint,
                     unsigned* histogram) {
  constexpr int in_flight = 4;
  const Neighbourhood around(octave, keypoint);
  const int width = around.right - around.left + 1;
  const int count = width * (around.bottom - around.top + 1);
  const float rows_per_pixel = 1.0F / width;
  for (int first = threadIdx.x; first < count; first += in_flight * cuda::warp_size) {
    float2 gradients[in_flight];
    float weights[in_flight];
#pragma unroll
    for (int n = 0; n < in_flight; ++n) {
      const int k = min(first + n * cuda::warp_size, count - 1);
      const int down = static_cast<int>((k + 0.5F) * rows_per_pixel);
      const int x = around.left + k - down * width;
      const int y = around.top + down;
      gradients[n] = pyramid.gradient(octave, keypoint.sample.level, x, y);
      const int dx = x - keypoint.sample.column;
      const int dy = y - keypoint.sample.row;
      weights[n] = vote_unit * __expf(around.falloff * (dx * dx + dy * dy));
    }
#pragma unroll
    for (int n = 0; n < in_flight; ++n) {
      const auto [rightward, downward] = gradients[n];
      const float square = rightward * rightward + downward * downward;
      if (first + n * cuda::warp_size < count && square > 1e-30F)
        atomicAdd(&histogram[angle_bin_by_slopes(rightward, -downward)],
                  __float2uint_rn(weights[n] * square * rsqrtf(square)));
    }
  }
}

template <class Pyramid>
__global__ void __launch_bounds__(warps* cuda::warp_size) orient_sites(ListView list, Pyramid pyramid) {
  __shared__ unsigned histograms[warps][angle_bins];
  unsigned* const histogram = histograms[threadIdx.y];
  const int count = min(list.tally->sites, list.room);
  for (int k = blockIdx.x * warps + threadIdx.y; k < count; k += gridDim.x * warps) {
    const Site site = list.sites[k];
    const Octave octave = list.octaves[site.octave];
    Keypoint keypoint = keypoint_at(pyramid.dog(octave), {octave.number, site.level, site.row, site.column});
    for (int bin = threadIdx.x; bin < angle_bins; bin += cuda::warp_size) histogram[bin] = 0;
    __syncwarp();
    vote(pyramid, octave, keypoint, histogram);
    __syncwarp();
    // Half the bins' worth of lanes take two neighbours each, of which one at most is a peak.
    const Peak even(histogram, 2 * threadIdx.x % angle_bins);
    const Peak peak = even.after > even.height ? Peak(histogram, even.bin + 1) : even;
    const float highest = cuda::warp_max(peak.height);
    __syncwarp();
    if (threadIdx.x >= angle_bins / 2 || !peak.counts(highest)) continue;
    const int slot = atomicAdd(&list.tally->keypoints, 1);
    if (slot >= list.room) continue;
    const int line = octave.line(site.level, site.row);
    keypoint.angle = peak.angle();
    atomicAdd(&list.line_counts[line], 1);
    list.unordered[slot] = {keypoint, site.octave, atomicExch(&list.line_links[line], slot + 1)};
  }
}

// Not a memset: in a graph, compute-sanitizer's initcheck takes part of what that clears for unwritten.
__global__ void clear_words(int4* words, std::size_t count) {
  if (cuda::thread_index() < count) words[cuda::thread_index()] = {};
}

__global__ void order_keypoints(ListView list) {
  const int count = list.size();
  for (int k = cuda::thread_index(); k < count; k += gridDim.x * blockDim.x) {
    const ListedKeypoint own = list.unordered[k];
    const Sample& sample = own.keypoint.sample;
    const int line = list.octaves[own.octave].line(sample.level, sample.row);
    int place = list.line_starts[line];
    for (int link = list.line_links[line]; link != 0; link = list.unordered[link - 1].link) {
      const Keypoint other = list.unordered[link - 1].keypoint;
      place += other.sample.column != sample.column ? other.sample.column < sample.column
                                                    : other.angle < own.keypoint.angle;
    }
    list.ordered[place] = own;
  }
}

}  // namespace

KeypointList::KeypointList(std::span<const Layout> layouts, int room) {
  std::int64_t floats = 0;
  for (const Layout& layout : layouts) {
    floats = std::max(floats, layout.floats);
    most_lines_ = std::max(most_lines_, layout.frame_lines.back());
  }
  zeroed_ = cuda::Buffer<int>(
      round_up<std::int64_t>(tally_ints + 2 * most_lines_ + 1 + floats * intervals / 32, 4));
  line_starts_ = cuda::Buffer<int>(most_lines_ + 1);
  std::size_t bytes = 0;
  REPRISE_CUDA(
      cub::DeviceScan::ExclusiveSum(nullptr, bytes, zeroed_.data(), line_starts_.data(), most_lines_ + 1));
  scan_scratch_ = cuda::Buffer<std::byte>(bytes);
  resize(room);
}

void KeypointList::resize(int room) {
  sites_ = cuda::Buffer<Site>(room);
  unordered_ = cuda::Buffer<ListedKeypoint>(room);
  ordered_ = cuda::Buffer<ListedKeypoint>(room);
}

ListView KeypointList::view(const Layout& layout, const Octave* octaves) const {
  int* const links = zeroed_.data() + tally_ints;
  return {.octaves = octaves,
          .lines = layout.frame_lines.back(),
          .room = room(),
          .tally = reinterpret_cast<Tally*>(zeroed_.data()),
          .taken = reinterpret_cast<unsigned*>(links + 2 * most_lines_ + 1),
          .line_links = links,
          .line_counts = links + most_lines_,
          .line_starts = line_starts_.data(),
          .sites = sites_.data(),
          .unordered = unordered_.data(),
          .ordered = ordered_.data()};
}

void KeypointList::clear(cudaStream_t stream) const {
  cuda::launch(clear_words, cuda::cover(zeroed_.size() / 4), stream, reinterpret_cast<int4*>(zeroed_.data()),
               zeroed_.size() / 4);
}

template <class Pyramid>
void KeypointList::orient_and_order(const ListView& list, const Pyramid& pyramid, cudaStream_t stream) const {
  const auto blocks = [&](int each) {
    return static_cast<unsigned>(std::min(pieces(list.room, each), 16 * multiprocessors_));
  };
  cuda::launch(orient_sites<Pyramid>, {blocks(warps), {cuda::warp_size, warps}}, stream, list, pyramid);
  std::size_t bytes = scan_scratch_.size();
  REPRISE_CUDA(cub::DeviceScan::ExclusiveSum(scan_scratch_.data(), bytes, list.line_counts, list.line_starts,
                                             list.lines + 1, stream));
  cuda::launch(order_keypoints, {blocks(128), 128}, stream, list);
}

void KeypointList::finish(const ListView& list, const float* gaussians, cudaStream_t stream) const {
  orient_and_order(list, FromGaussians{gaussians}, stream);
}

void KeypointList::finish(const ListView& list, const StoredStacks& stacks, cudaStream_t stream) const {
  orient_and_order(list, FromStored{stacks}, stream);
}

}  // namespace reprise::pcasift
