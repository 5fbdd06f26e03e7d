// The search for substamps: a block for each stamp of each image. The sky's quartiles come from an exact
// radix selection. The scan is sequential by definition, since each find bars pixels from later ones; but
// between two finds nothing changes, so the warps try all starting pixels at once and the earliest success
// wins. The bound is the latency of the block's few passes over its stamp.
#include "variants/subtraction/gpu/search.hpp"

#include <climits>

#include "harness/cuda/launch.cuh"

namespace reprise::subtraction {
namespace {

constexpr int threads = 512;
constexpr int warps = threads / cuda::warp_size;
constexpr int digit_bits = 11;
constexpr int bins = 1 << digit_bits;
constexpr int quartiles = 3;
constexpr int no_find = -1;

__device__ int lane() { return threadIdx.x % cuda::warp_size; }
__device__ int warp() { return threadIdx.x / cuda::warp_size; }

__global__ void classify_pixels(Geometry geometry, Planes planes, State* states) {
  const int x = cuda::thread_index();
  if (x < geometry.width) states[geometry.index(x, blockIdx.y)] = classify(planes, geometry, x, blockIdx.y);
}

// Threads may mark one pixel together, but all write the same value.
__global__ void mark_pixels_near_bad(Geometry geometry, int reach, State* states) {
  const int x = cuda::thread_index();
  if (x < geometry.width) mark_near_bad(states, geometry, x, blockIdx.y, reach);
}

// Calls `visit(x, y, value, state)` for up to `Batch` pixels down a column, with all their loads in flight at
// once.
template <int Batch, class Visit>
__device__ void visit_column(const StampView& stamp, int x, int top, int bottom, Visit visit) {
  float values[Batch];
  State states[Batch];
  const float* pixel = stamp.pixels + stamp.geometry.index(x, top);
  const State* state = stamp.states + stamp.geometry.index(x, top);
#pragma unroll
  for (int k = 0; k < Batch; ++k) {
    const int offset = std::min(k, bottom - 1 - top) * stamp.geometry.width;
    values[k] = __ldg(pixel + offset);
    states[k] = State{__ldg(reinterpret_cast<const std::uint8_t*>(state + offset))};
  }
#pragma unroll
  for (int k = 0; k < Batch; ++k) {
    if (top + k < bottom) visit(x, top + k, values[k], states[k]);
  }
}

template <class Visit>
__device__ void for_each_pixel(const StampView& stamp, Visit visit) {
  constexpr int batch = 9;
  for (int top = stamp.rows.first + warp() * batch; top < stamp.rows.last; top += warps * batch) {
    for (int x = stamp.columns.first + lane(); x < stamp.columns.last; x += cuda::warp_size) {
      visit_column<batch>(stamp, x, top, stamp.rows.last, visit);
    }
  }
}

template <class Visit>
__device__ void for_each_sky_pixel(const StampView& stamp, const Clipped& bounds, Visit visit) {
  const float low = bounds.least_kept();
  const float high = bounds.greatest_kept();
  for_each_pixel(stamp, [&](int, int, float value, State state) {
    if (state == State::Good && !is_zero(value) && value >= low && value <= high) visit(value);
  });
}

// Integers in the order of the floats that they stand for.
__device__ unsigned to_key(float value) { return __float_as_uint(value) ^ (signbit(value) ? ~0U : 1U << 31); }
__device__ float from_key(unsigned key) { return __uint_as_float(key ^ (key >> 31 != 0 ? 1U << 31 : ~0U)); }

struct Selection {
  unsigned histogram[bins];
  unsigned prefix;  // The digits settled so far.
  unsigned rank;    // Among the keys that have them.
  unsigned count;

  // One warp settles the next digit. In the first round it also learns the count, and so its rank.
  __device__ void settle_digit(int quartile, bool first_round, int bits) {
    constexpr int per_lane = bins / cuda::warp_size;
    unsigned own = 0;
    for (int k = 0; k < per_lane; ++k) own += histogram[lane() * per_lane + (k + lane()) % per_lane];
    unsigned through = own;
    for (int distance = 1; distance < cuda::warp_size; distance *= 2) {
      const unsigned lower = __shfl_up_sync(cuda::all_lanes, through, distance);
      if (lane() >= distance) through += lower;
    }
    const unsigned all = __shfl_sync(cuda::all_lanes, through, cuda::warp_size - 1);
    unsigned wanted = first_round ? Sky::rank(quartile, all) : rank;
    __syncwarp();
    if (first_round && lane() == 0) count = all;
    if (wanted < through - own || wanted >= through) return;
    int bin = lane() * per_lane;
    for (wanted -= through - own; wanted >= histogram[bin]; ++bin) wanted -= histogram[bin];
    prefix = prefix << bits | bin;
    rank = wanted;
  }
};

__device__ bool measure_sky(const StampView& stamp, double sigmas, Sky& sky) {
  const Clipped clipped = clip_with(sigmas, sky_passes, [&](const Clipped& bounds) {
    Moments kept;
    for_each_sky_pixel(stamp, bounds, [&](float value) { kept.add(value); });
    return Moments{cuda::block_sum(kept.count), cuda::block_sum(kept.sum), cuda::block_sum(kept.squares)};
  });
  if (clipped.count < fewest_sky_pixels) return false;

  // Counting keys from the lower bound spreads the sky over the bins, and the atomics with it.
  __shared__ Selection selections[quartiles];
  const unsigned lowest = to_key(__double2float_rd(clipped.low));
  const int key_bits = 32 - __clz((to_key(__double2float_ru(clipped.high)) - lowest) | 1);
  if (threadIdx.x < quartiles) selections[threadIdx.x].prefix = 0;
  for (int left = key_bits; left > 0; left -= digit_bits) {
    const int bits = min(left, digit_bits);
    for (int k = threadIdx.x; k < quartiles * bins; k += threads)
      selections[k / bins].histogram[k % bins] = 0;
    __syncthreads();
    const unsigned prefixes[quartiles] = {selections[0].prefix, selections[1].prefix, selections[2].prefix};
    for_each_sky_pixel(stamp, clipped, [&](float value) {
      const unsigned digits = (to_key(value) - lowest) >> (left - bits);
#pragma unroll
      for (int q = 0; q < quartiles; ++q) {
        if (digits >> bits == prefixes[q])
          atomicAdd(&selections[q].histogram[digits & ((1U << bits) - 1)], 1);
      }
    });
    __syncthreads();
    if (warp() < quartiles) selections[warp()].settle_digit(warp(), left == key_bits, bits);
    __syncthreads();
    if (selections[0].count < fewest_sky_pixels) return false;
  }
  sky = {from_key(lowest + selections[0].prefix), from_key(lowest + selections[1].prefix),
         from_key(lowest + selections[2].prefix)};
  return true;
}

// Pixels are numbered in the order of the scan.
__device__ int number_of(const StampView& stamp, int x, int y) { return y * stamp.geometry.width + x; }
__device__ Point pixel_of(const StampView& stamp, int number) {
  return {number % stamp.geometry.width, number / stamp.geometry.width};
}

// One warp calls `visit(x, y, value, state)` for each pixel of a box, a column for each lane.
template <class Visit>
__device__ void for_each_in_box(const StampView& stamp, Range columns, Range rows, Visit visit) {
  constexpr int batch = 16;
  for (int x = columns.first + lane(); x < columns.last; x += cuda::warp_size) {
    for (int top = rows.first; top < rows.last; top += batch)
      visit_column<batch>(stamp, x, top, rows.last, visit);
  }
}

__device__ Point brightest_near(const StampView& stamp, Point start, const Find* finds, int found) {
  const Range columns = stamp.box_columns(start.x);
  const Range rows = stamp.box_rows(start.y);
  const bool any_claimed = stamp.is_claimed(columns, rows, finds, found);
  const float own = stamp.at(start.x, start.y);
  unsigned long long best = 0;  // Brightest, then earliest.
  for_each_in_box(stamp, columns, rows, [&](int x, int y, float value, State state) {
    if (!(value > own) || stamp.is_unfit(value, state)) return;
    if (any_claimed && stamp.is_claimed({x, x + 1}, {y, y + 1}, finds, found)) return;
    best =
        max(best, static_cast<unsigned long long>(to_key(value)) << 32 | ~unsigned(number_of(stamp, x, y)));
  });
  best = cuda::warp_max(best);
  return best == 0 ? start : pixel_of(stamp, ~unsigned(best));
}

__device__ bool try_centre(const StampView& stamp, Point centre, double floor, const Find* finds, int found,
                           Find& find) {
  const Range columns = stamp.box_columns(centre.x);
  const Range rows = stamp.box_rows(centre.y);
  if (stamp.is_claimed(columns, rows, finds, found)) return false;
  bool spoiled = false;
  double rank = 0;
  for_each_in_box(stamp, columns, rows, [&](int, int, float value, State state) {
    spoiled |= stamp.is_unfit(value, state);
    rank += value > floor ? value : 0;
  });
  if (__any_sync(cuda::all_lanes, spoiled)) return false;
  const int reach = stamp.geometry.r + stamp.geometry.s;
  for_each_in_box(stamp, {centre.x - reach, centre.x + reach + 1}, {centre.y - reach, centre.y + reach + 1},
                  [&](int, int, float, State state) { spoiled |= state == State::NotFinite; });
  if (__any_sync(cuda::all_lanes, spoiled)) return false;
  find = {centre, cuda::warp_sum(rank)};
  return true;
}

struct ScanState {
  int bright_count;
  int earliest;  // The first starting pixel that has led to a find in this round.
};

// Looks for the next find among the bright pixels after number `after`. Returns its starting pixel, or
// INT_MAX.
__device__ int find_next(const StampView& stamp, const int* bright, ScanState& scan, int after, double level,
                         double floor, Find* finds, int found) {
  __syncthreads();
  if (threadIdx.x == 0) scan.earliest = INT_MAX;
  __syncthreads();
  int own_start = INT_MAX;
  Find own_find;
  Point failed{-1, -1};
  for (int first = 0; first < scan.bright_count; first += threads) {
    // A star's pixels lie together in the list, so neighbours go to different warps.
    const int entry = first + lane() * warps + warp();
    const int number = entry < scan.bright_count ? bright[entry] : -1;
    bool eligible = number > after;
    if (eligible) {
      const Point at = pixel_of(stamp, number);
      eligible = stamp.at(at.x, at.y) > level && !stamp.is_barred(at.x, at.y, finds, found);
    }
    while (true) {
      const int start = cuda::warp_min(eligible ? number : INT_MAX);
      // Publishes this warp's success, and learns of the others'.
      const int to_beat = cuda::warp_min(lane() == 0 ? atomicMin(&scan.earliest, own_start) : own_start);
      if (start >= to_beat) break;
      eligible = eligible && number != start;
      // A centre that failed will always fail, and a star's pixels mostly lead to the same one.
      const Point centre = brightest_near(stamp, pixel_of(stamp, start), finds, found);
      if (centre.x == failed.x && centre.y == failed.y) continue;
      if (try_centre(stamp, centre, floor, finds, found, own_find)) {
        own_start = start;
      } else {
        failed = centre;
      }
    }
  }
  __syncthreads();
  const int earliest = scan.earliest;
  if (earliest != INT_MAX && own_start == earliest && lane() == 0) finds[found] = own_find;
  __syncthreads();
  return earliest;
}

__global__ void __launch_bounds__(threads, 2)
    search_stamps(Geometry geometry, Planes planes, Side first_side, const State* states, SearchRule rule,
                  int* bright, Find* all_finds) {
  __shared__ ScanState scan;
  Find* const finds = cuda::shared_memory<Find>();
  const std::size_t block = blockIdx.y * gridDim.x + blockIdx.x;
  const StampView stamp(geometry,
                        first_side + blockIdx.y == Template ? planes.template_image : planes.science, states,
                        blockIdx.x);
  bright += block * geometry.stamp * geometry.stamp;
  if (threadIdx.x == 0) scan.bright_count = 0;

  int found = 0;
  if (Sky sky; measure_sky(stamp, rule.sigmas, sky)) {
    const double floor = sky.floor(rule.threshold);
    for_each_pixel(stamp, [&](int x, int y, float value, State state) {
      if (value > floor && !stamp.is_unfit(value, state))
        bright[atomicAdd(&scan.bright_count, 1)] = number_of(stamp, x, y);
    });
    for (int pass = 0, after = -1; found < rule.enough();) {
      const double level = sky.level(pass, rule.threshold, stamp.top);
      after = find_next(stamp, bright, scan, after, level, floor, finds, found);
      if (after != INT_MAX) {
        ++found;
        continue;
      }
      if (level <= floor) break;
      ++pass;
      after = -1;
    }
  }
  for (int k = threadIdx.x; k < rule.enough(); k += threads) {
    all_finds[block * rule.enough() + k] = k < found ? finds[k] : Find{{no_find, no_find}, 0};
  }
}

}  // namespace

DeviceSearch::DeviceSearch(const Geometry& geometry, const Options& options, const cuda::Stream& stream)
    : geometry_(geometry),
      near_bad_reach_(near_bad_reach(options)),
      stream_(stream),
      states_(geometry.pixels()),
      bright_(std::size_t{2} * geometry.stamps() * geometry.stamp * geometry.stamp),
      finds_(std::size_t{2} * geometry.stamps() * SearchRule{.keep = options.substamps}.enough()) {}

void DeviceSearch::classify(const Planes& planes) const {
  const cuda::Shape shape{dim3(pieces(geometry_.width, 256), geometry_.height), 256};
  cuda::launch(classify_pixels, shape, stream_, geometry_, planes, states_.data());
  cuda::launch(mark_pixels_near_bad, shape, stream_, geometry_, near_bad_reach_, states_.data());
}

Finds DeviceSearch::search(const Planes& planes, std::span<const Side> sides, const SearchRule& rule) {
  cuda::launch(search_stamps, {dim3(geometry_.stamps(), sides.size()), threads, rule.enough() * sizeof(Find)},
               stream_, geometry_, planes, sides.front(), states_.data(), rule, bright_.data(),
               finds_.device.data());
  stream_.download(finds_, sides.size() * geometry_.stamps() * rule.enough());
  stream_.wait();
  Finds finds;
  auto next = finds_.host.begin();
  for (const Side side : sides) {
    for (int k = 0; k < geometry_.stamps(); ++k, next += rule.enough()) {
      finds[side].emplace_back(next, std::find_if(next, next + rule.enough(),
                                                  [](const Find& find) { return find.centre.x == no_find; }));
    }
  }
  return finds;
}

}  // namespace reprise::subtraction
