#pragma once

#include "variants/subtraction/gpu/device_pair.hpp"
#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {

/// Queues what the paper's kernels W, Q and B compute, for `count` substamps that are listed on the GPU.
void fill_in_registers(const Geometry& geometry, const DevicePair& images, const Substamp* substamps,
                       unsigned count, double* vectors, double* products, const cuda::Stream& stream);

}  // namespace reprise::subtraction
