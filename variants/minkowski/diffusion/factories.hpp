// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/minkowski/diffusion/workload.hpp"

namespace reprise::minkowski {

/// The poster's CFHT and its future work. Each level adds one change to the one before.
enum class Level : char {
  Sequential,    ///< One stream, and the host waits for each histogram.
  Streams,       ///< The analysis runs beside the next steps, and the host waits only at the end.
  Fused,         ///< The step itself makes the bitmap.
  FusedMoments,  ///< The step also sums the moments.
};

/// The poster's HFHT: the field is copied to the host and analysed there.
std::unique_ptr<Variant<Diffusion>> hfht(const Setup<Diffusion>& setup);
/// The poster's CFHT: the field is analysed on the GPU, and only the histogram is copied.
std::unique_ptr<Variant<Diffusion>> cfht(const Setup<Diffusion>& setup, Level level);
std::unique_ptr<Variant<Diffusion>> tuned_on_cpu(const Setup<Diffusion>& setup);
std::unique_ptr<Variant<Diffusion>> tuned_on_gpu(const Setup<Diffusion>& setup);

}  // namespace reprise::minkowski
