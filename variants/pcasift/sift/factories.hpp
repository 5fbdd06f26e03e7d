// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {

/// The paper's design, and the changes before and after it. Each rung keeps what those before it have.
enum class Rung : char { GlobalMemory, Paper, Batched, FourPixels, Together, GpuKeypoints };

std::unique_ptr<Steps> paper_steps(const Setup<PcaSift>& setup, Rung rung);
/// The paper's design takes the first images while the CPU takes the rest.
std::unique_ptr<Variant<PcaSift>> split_by_images(const Setup<PcaSift>& setup);

}  // namespace reprise::pcasift
