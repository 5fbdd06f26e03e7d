// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/subtraction/convolution/workload.hpp"

namespace reprise::subtraction {

/// How a variant departs from Algorithm 2.
enum class Change : char {
  None,
  GlobalReads,   ///< The pixels and the kernel are read from global memory.
  GlobalMemory,  ///< The sums are kept there too.
  TwoDimensions,
  LoopsSwapped,    ///< The outer loop is over the kernel's rows, not its columns.
  ThreadsSwapped,  ///< Neighbouring threads go down a column, not along a row.
};

std::unique_ptr<Variant<Convolution>> paper_convolution(const Setup<Convolution>& setup, Change change);
/// Algorithm 2 takes the upper rows while the CPU takes the lower.
std::unique_ptr<Variant<Convolution>> split_by_rows(const Setup<Convolution>& setup);
std::unique_ptr<Variant<Convolution>> tuned_on_cpu(const Setup<Convolution>& setup);
std::unique_ptr<Variant<Convolution>> tuned_on_gpu(const Setup<Convolution>& setup);

}  // namespace reprise::subtraction
