// The poster's two kernels, and the variations on its second. Each adds to counts that the caller has
// cleared.
#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/minkowski/model/bitmap.hpp"
#include "variants/minkowski/model/field.hpp"

namespace reprise::minkowski {

/// The poster's kernel BinMap. `words` has room for Bitmap::words_for().
Bitmap pack_as_poster(const Field& field, Threshold threshold, Bounds bounds, std::uint32_t* words,
                      Counts* counts, cudaStream_t stream);

/// The simplest histogram: a thread for each cell, and atomic additions in global memory.
void count_naively(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream);
/// The poster's kernel BPFD: a thread for each row, with counters of its own.
void count_as_poster(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream);
/// A block's rows are 8 x 8 in y and z, not 64 in y.
void count_in_2d_blocks(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream);
/// A thread walks along z, not x.
void count_with_loops_swapped(const Bitmap& bitmap, const Cells& cells, Counts* counts, cudaStream_t stream);
/// A warp shares its counters, so a block can have any number of warps.
void count_in_large_blocks(const Bitmap& bitmap, const Cells& cells, int warps, Counts* counts,
                           cudaStream_t stream);

}  // namespace reprise::minkowski
