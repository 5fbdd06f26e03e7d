// What the analysis of a whole volume needs beside the engine, whether it is a file or a caller's array.
#pragma once

#include <span>

#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// These two decide between the CPU and the GPU.
double one_core_seconds(Extent extent, std::span<const Threshold> thresholds);
constexpr double gpu_start_s = 1;

/// From counts along the axes of the storage to counts along x, y and z. `axes` says which of those each axis
/// of the storage is, the fastest first.
Counts along_true_axes(const Counts& counts, const std::array<int, 3>& axes);

void note_if_thin(Extent extent, Border border, std::vector<std::string>& notes);
void note_nans(const Counts& counts, std::vector<std::string>& notes);

}  // namespace reprise::minkowski
