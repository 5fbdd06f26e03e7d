#pragma once

#include "variants/minkowski/gpu/fast.hpp"

namespace reprise::minkowski {

/// pack_fast() and count_fast(), with most of a large field counted while the rest is still being packed.
class OverlappedKernels {
 public:
  /// Below `least_voxels`, the further launches cost more than they hide.
  explicit OverlappedKernels(std::int64_t least_voxels = std::int64_t{1} << 28U);

  /// Also starts counting. The counts are whole only after count(), with the same bounds and stream.
  Bitmap pack(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words, Counts* counts,
              cudaStream_t stream);
  void count(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream) const;

 private:
  std::int64_t least_voxels_;
  cuda::Stream beside_{"patterns", cuda::Stream::Priority::High};
  cuda::Event handover_;
  int counted_planes_ = 0;  ///< The planes of cells that pack() has already counted.
};

}  // namespace reprise::minkowski
