// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/minkowski/analysis/workload.hpp"

namespace reprise::minkowski {

/// The kernels of published/poster.hpp that count the patterns.
enum class Histogram : char { Naive, Poster, Blocks2d, LoopsSwapped, LargeBlocks };

/// The poster's BinMap, followed by one of the histograms.
std::unique_ptr<Steps> poster_steps(const Setup<Minkowski>& setup, Histogram histogram);

/// The poster's kernels take the first planes while the CPU takes the rest.
std::unique_ptr<Variant<Minkowski>> split_by_planes(const Setup<Minkowski>& setup);

}  // namespace reprise::minkowski
