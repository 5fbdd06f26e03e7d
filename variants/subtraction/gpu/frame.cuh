// The frame that the convolution does not reach. It is a few thousand pixels, and bound by its launch.
#pragma once

#include "harness/cuda/launch.cuh"
#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {

struct ZeroFrame {
  float* out;
  __device__ void finish_frame(std::size_t i) const { out[i] = 0; }
};

template <class Writer>
__global__ void frame_of_each_row(Geometry geometry, int first_row, Writer writer) {
  geometry.for_frame_of_row(first_row + blockIdx.x, threadIdx.x, blockDim.x,
                            [&](std::size_t i) { writer.finish_frame(i); });
}

/// Calls `writer.finish_frame(index)` for each frame pixel in `rows`.
template <class Writer>
void write_frame(const Geometry& geometry, Range rows, const Writer& writer, const cuda::Stream& stream) {
  cuda::launch(frame_of_each_row<Writer>, {unsigned(rows.size()), 128}, stream, geometry, rows.first, writer);
}

}  // namespace reprise::subtraction
