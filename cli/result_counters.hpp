// Profiles the cases of a stored result with Nsight Compute, and keeps their counters in it.
#pragma once

#include "cli/profiler.hpp"
#include "harness/run/plan.hpp"

namespace reprise::cli {

/// Takes the passed cases of built-in GPU variants on generated input that match the selection's workloads,
/// variants and settings. If it has none of those, it takes the cases behind the claims that are not
/// reproduced. The file is written after each case. Returns the exit status, and throws InputError.
int add_counters_to_result(const Path& file, const Selection& selection, Profiler profiler);

}  // namespace reprise::cli
