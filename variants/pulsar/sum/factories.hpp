// What the variants.cpp of both sums register, declared without CUDA's headers.
#pragma once

#include "variants/pulsar/cpu/sum_steps.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {

inline std::unique_ptr<SumSteps> plain_sums(const HarmonicSums::Input& input, HarmonicSums::Output& output,
                                            bool parallel) {
  return std::make_unique<CpuSumSteps<PlainSums>>(input, output, PlainSums(parallel));
}

/// A thread for each cell, in blocks of `cells` by `lines`.
std::unique_ptr<SumSteps> naive_sums(const HarmonicSums::Input& input, HarmonicSums::Output& output,
                                     unsigned cells = 256, unsigned lines = 1);
std::unique_ptr<SumSteps> sums_in_shared_memory(const Setup<HarmonicSum>& setup);
std::unique_ptr<SumSteps> sums_with_loops_swapped(const Setup<HarmonicSum>& setup);
std::unique_ptr<SumSteps> bin_major_sums(const Setup<HarmonicSum>& setup);
/// The naive kernel takes the first series while the CPU takes the rest.
std::unique_ptr<Variant<HarmonicSum>> split_by_series(const Setup<HarmonicSum>& setup);

}  // namespace reprise::pulsar
