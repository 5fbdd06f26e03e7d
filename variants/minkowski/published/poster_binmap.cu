// The poster's BinMap: a thread for each voxel, and five shuffles to gather a warp's bits into a word. With
// one small load a thread, too few bytes are in flight to fill the memory's bandwidth.
#include "harness/cuda/launch.cuh"
#include "variants/minkowski/published/poster.hpp"

namespace reprise::minkowski {
namespace {

// `Flat` is the authors' path for a plain field whose rows are whole words. It needs no division.
template <class T, bool Flat>
__global__ void bin_map(Field field, Threshold threshold, std::size_t first_own_word, Bitmap bitmap,
                        std::size_t word_count, Counts* counts) {
  const std::size_t word = cuda::thread_index() / word_bits;
  if (word >= word_count) return;
  const unsigned lane = threadIdx.x % word_bits;
  bool inside = true;
  double value = 0;
  if constexpr (Flat) {
    value = static_cast<const T*>(field.data)[cuda::thread_index()];
  } else {
    const std::size_t row = cuda::thread_index() / bitmap.row_bits;
    const int x = cuda::thread_index() - row * bitmap.row_bits;
    inside = x < field.extent.x;
    if (inside) value = field.value(field.row<T>(row % field.extent.y, row / field.extent.y), x);
  }
  std::uint32_t bits = unsigned(inside && threshold.admits(value)) << lane;
  for (int distance = word_bits / 2; distance > 0; distance /= 2)
    bits |= __shfl_down_sync(cuda::all_lanes, bits, distance);
  if (lane == 0) bitmap.words[word] = bits;
  if (is_nan(value) && word >= first_own_word) atomicAdd(&counts->nans, Count{1});
}

}  // namespace

Bitmap pack_as_poster(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                      Counts* counts, cudaStream_t stream) {
  const Bitmap bitmap = Bitmap::by_rows(words, field.extent);
  const bool flat = field.is_plain() && field.extent.x % word_bits == 0;
  with_voxel_type(field.type, [&]<class T>(T) {
    cuda::launch(flat ? bin_map<T, true> : bin_map<T, false>,
                 cuda::cover(bitmap.word_count() * word_bits, 128), stream, field, threshold,
                 bitmap.position(0, 0, bounds.first_own_plane()) / word_bits, bitmap, bitmap.word_count(),
                 counts);
  });
  return bitmap;
}

}  // namespace reprise::minkowski
