// Packing is bound by the GPU's memory and counting by shared memory, so they can run side by side. The field
// is packed in slabs. Each but the last is counted on half of every multiprocessor while the next is packed.
#include "variants/minkowski/gpu/overlapped.hpp"

namespace reprise::minkowski {
namespace {

constexpr int slabs = 4;

Cells planes_of(Cells cells, int first, int last) {
  cells.origin_z += first;
  cells.count.z = last - first;
  return cells;
}

}  // namespace

OverlappedKernels::OverlappedKernels(std::int64_t least_voxels) : least_voxels_(least_voxels) {}

Bitmap OverlappedKernels::pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                               Counts* counts, cudaStream_t stream) {
  counted_planes_ = 0;
  // Narrow voxels are packed too soon to hide anything.
  if (field.extent.voxels() < least_voxels_ || size_of(field.type) < sizeof(float))
    return pack_fast(field, threshold, bounds, words, counts, stream);

  // Such a slab starts a word of the bitmap, and is aligned as the field is.
  const int height = round_up(pieces(field.extent.z, slabs), word_bits);
  const Cells cells(field.extent, bounds);
  Bitmap bitmap =
      pack_fast(field.planes(0, std::min(height, field.extent.z)), threshold, bounds, words, counts, stream);
  while (bitmap.extent.z < field.extent.z) {
    const int packed = bitmap.extent.z;
    const int countable = packed - 1 - cells.origin_z;
    handover_.record(stream);
    cuda::stream_wait_event(beside_, handover_);
    count_fast_beside(bitmap, planes_of(cells, counted_planes_, countable), counts, beside_);
    counted_planes_ = countable;
    bitmap.extent.z = std::min(packed + height, field.extent.z);
    pack_fast(field.planes(packed, bitmap.extent.z), threshold, Bounds{},
              words + bitmap.position(0, 0, packed) / word_bits, counts, stream);
  }
  return bitmap;
}

void OverlappedKernels::count(const Bitmap& bitmap, const Cells& cells, Counts* counts,
                              cudaStream_t stream) const {
  count_fast(bitmap, planes_of(cells, counted_planes_, cells.count.z), counts, stream);
  if (counted_planes_ == 0) return;
  handover_.record(beside_);
  cuda::stream_wait_event(stream, handover_);
}

}  // namespace reprise::minkowski
