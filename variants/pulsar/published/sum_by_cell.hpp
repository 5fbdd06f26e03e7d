#pragma once

#include "variants/pulsar/gpu/sums.hpp"

namespace reprise::pulsar {

/// A thread for each cell, in blocks of `block.x` cells by `block.y` lines.
void sum_by_cell(const SumJob& job, dim3 block = 256);

}  // namespace reprise::pulsar
