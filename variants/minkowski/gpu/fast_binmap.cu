// Thresholding at the memory's bandwidth. A warp makes 32 words. Each lane has all its 16-byte loads in
// flight at once, which leaves it a few bits of each of several words; a transposition by shuffles then gives
// it one word whole. Fields that are summed, strided or misaligned go row by row, with a ballot for each
// word.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/gpu/fast.hpp"

namespace reprise::minkowski {
namespace {

constexpr int threads = 256;
constexpr int warp_voxels = cuda::warp_size * word_bits;

template <class T>
struct alignas(16) Vector {
  static constexpr int size = 16 / sizeof(T);
  T values[size];
};

__device__ void add_nans(unsigned own, Counts* counts) {
  if (!__any_sync(cuda::all_lanes, own != 0)) return;
  const unsigned total = cuda::warp_sum(own);
  if (threadIdx.x % cuda::warp_size == 0) atomicAdd(&counts->nans, Count{total});
}

// Among each 32 / Bits lanes, piece m of lane n changes places with piece n of lane m.
template <int Bits>
__device__ std::uint32_t transpose(std::uint32_t word) {
#pragma unroll
  for (int lanes = 1; lanes * Bits < word_bits; lanes *= 2) {
    const int shift = lanes * Bits;
    const std::uint32_t even = ~0U / ((1U << shift) + 1);
    const std::uint32_t other = __shfl_xor_sync(cuda::all_lanes, word, lanes);
    word = (threadIdx.x & lanes) != 0 ? (word & ~even) | ((other >> shift) & even)
                                      : (word & even) | ((other << shift) & ~even);
  }
  return word;
}

template <class T>
__global__ void __launch_bounds__(threads)
    pack_flat(const T* __restrict__ values, std::int64_t first_own, std::int64_t count, Interval<T> interval,
              std::uint32_t* __restrict__ words, Counts* counts) {
  constexpr int bits = Vector<T>::size;
  constexpr int loads = word_bits / bits;
  const int lane = threadIdx.x % cuda::warp_size;
  const std::int64_t start = cuda::thread_index() / cuda::warp_size * warp_voxels;
  if (start >= count) return;
  std::uint32_t contained = 0;
  std::uint32_t nans = 0;
  int word = lane;
  if (start + warp_voxels <= count) {
    uint4 loaded[loads];
#pragma unroll
    for (int k = 0; k < loads; ++k)
      loaded[k] = __ldcs(reinterpret_cast<const uint4*>(values + start) + k * cuda::warp_size + lane);
#pragma unroll
    for (int k = 0; k < loads; ++k) {
      Vector<T> vector;
      memcpy(&vector, &loaded[k], sizeof vector);
#pragma unroll
      for (int n = 0; n < bits; ++n) {
        if (interval.contains(vector.values[n])) contained |= 1U << (k * bits + n);
        if (is_nan(vector.values[n])) nans |= 1U << (k * bits + n);
      }
    }
    contained = transpose<bits>(contained);
    if (__any_sync(cuda::all_lanes, nans != 0)) nans = transpose<bits>(nans);
    word = lane % loads * bits + lane / loads;
  } else {
    const std::int64_t own = start + lane * word_bits;
    for (int n = 0; n < word_bits && own + n < count; ++n) {
      contained |= unsigned(interval.contains(values[own + n])) << n;
      nans |= unsigned(is_nan(values[own + n])) << n;
    }
  }
  const std::int64_t first = start + word * word_bits;
  if (first < count) words[first / word_bits] = interval.object(contained, nans);
  const std::int64_t foreign = std::clamp<std::int64_t>(first_own - first, 0, int{word_bits});
  add_nans(__popcll(std::uint64_t{nans} >> foreign), counts);
}

constexpr int words_at_once = 4;

// A warp takes up to that many words of one row. Lanes past the row's end repeat its last voxel, so no load
// branches.
template <class T>
__global__ void __launch_bounds__(threads)
    pack_rows(Field field, Interval<double> interval, int first_own_plane, int warps_in_row, Bitmap bitmap,
              Counts* counts) {
  const int lane = threadIdx.x % cuda::warp_size;
  const std::int64_t warp = cuda::thread_index() / cuda::warp_size;
  const std::int64_t row = warp / warps_in_row;
  if (row >= field.extent.rows()) return;
  const int left = int(warp - row * warps_in_row) * words_at_once * word_bits;
  const int last = field.extent.x - 1 - left;
  const int z = row / field.extent.y;
  const int y = row - std::int64_t{z} * field.extent.y;
  const T* values = field.row<T>(y, z) + std::int64_t{left} * field.stride_x;
  double sums[words_at_once] = {};
#pragma unroll 1
  for (int n = 0; n < field.count; ++n, values += field.stride_field) {
    T loaded[words_at_once];
#pragma unroll
    for (int k = 0; k < words_at_once; ++k)
      loaded[k] = __ldg(values + std::int64_t{min(k * word_bits + lane, last)} * field.stride_x);
#pragma unroll
    for (int k = 0; k < words_at_once; ++k) sums[k] += loaded[k];
  }
  std::uint32_t word = 0;
  unsigned nans = 0;
#pragma unroll
  for (int k = 0; k < words_at_once; ++k) {
    const bool is_number = !std::is_floating_point_v<T> || !is_nan(sums[k]);
    const std::uint32_t ballot =
        __ballot_sync(cuda::all_lanes, is_number && interval.contains(sums[k]) != interval.outside);
    if (k == lane) word = ballot;
    nans += !is_number && k * word_bits + lane <= last;
  }
  if (lane < words_at_once && lane * word_bits <= last)
    bitmap.words[bitmap.position(left, y, z) / word_bits + lane] = word;
  if (z >= first_own_plane) add_nans(nans, counts);
}

}  // namespace

Bitmap pack_fast(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words, Counts* counts,
                 cudaStream_t stream) {
  const Extent extent = field.extent;
  const bool flat = field.is_plain() && reinterpret_cast<std::uintptr_t>(field.data) % sizeof(uint4) == 0;
  const Bitmap bitmap = flat ? Bitmap::flat(words, extent) : Bitmap::by_rows(words, extent);
  with_voxel_type(field.type, [&]<class T>(T) {
    if (flat) {
      cuda::launch(pack_flat<T>, cuda::cover(bitmap.word_count(), threads), stream,
                   static_cast<const T*>(field.data), bounds.first_own_plane() * extent.plane(),
                   extent.voxels(), Interval<T>(threshold), words, counts);
    } else {
      const int warps_in_row = pieces(extent.x, words_at_once * word_bits);
      cuda::launch(pack_rows<T>, cuda::cover(extent.rows() * warps_in_row * cuda::warp_size, threads), stream,
                   field, Interval<double>(threshold), bounds.first_own_plane(), warps_in_row, bitmap,
                   counts);
    }
  });
  return bitmap;
}

}  // namespace reprise::minkowski
