#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/subtraction/model/geometry.hpp"

namespace reprise::subtraction {

/// Whether the selected GPU has fp64 matrix units, and this kernel's width fills them well enough to gain.
bool suits_matrix_units(const Geometry& geometry);

/// How many rows of cells the GPU works on at once.
double cell_rows_in_wave(const Geometry& geometry);

/// Queues the convolution of a band of cells. `collapsed` is from CollapsedBasis.
void convolve_on_matrix_units(const Geometry& geometry, Range band, const double* collapsed,
                              const float* image, float* out, const cuda::Stream& stream);

}  // namespace reprise::subtraction
