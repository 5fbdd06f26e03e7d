// The tuned steps that take a pass for each threshold. The engine takes these unless a sweep is faster.
#pragma once

#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// A sweep takes about as long as this many passes of one threshold.
constexpr std::size_t passes_worth_a_sweep = 32;

std::unique_ptr<Steps> cpu_steps_by_level(const Minkowski::Input& input, Minkowski::Output& output);
std::unique_ptr<Steps> gpu_steps_by_level(const Minkowski::Input& input, Minkowski::Output& output);

}  // namespace reprise::minkowski
