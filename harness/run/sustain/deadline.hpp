// A full node can miss a deadline that it meets with fewer jobs in flight, which each have more of its
// threads.
#pragma once

#include <functional>

#include "harness/run/task.hpp"

namespace reprise {

/// Returns the case with the sustained run that a plan gives.
using RunUnderLoad = std::function<Case(const NodePlan&)>;

/// Runs `plan`, and then plans with ever fewer jobs in flight, until the 99th percentile of the latency meets
/// the deadline or the case fails. If no number meets it, the first run is returned.
Case sustain_within(double deadline_s, NodePlan plan, const RunUnderLoad& run);

}  // namespace reprise
