// Our two kernels. Each adds to counts that the caller has cleared.
#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/minkowski/model/bitmap.hpp"
#include "variants/minkowski/model/field.hpp"

namespace reprise::minkowski {

/// `words` has room for Bitmap::words_for().
Bitmap pack_fast(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words, Counts* counts,
                 cudaStream_t stream);

/// Counts the patterns of `batch` bitmaps that lie one after another, into as many histograms.
void count_fast(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream, int batch = 1);

/// The same on half of each multiprocessor, which leaves the other half to pack_fast().
void count_fast_beside(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream);

}  // namespace reprise::minkowski
