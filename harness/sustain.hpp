// The throughput of a whole node: a stream of jobs on each GPU, or on all cores, at once and for a stated
// time.
#pragma once

#include <functional>

#include "harness/measure.hpp"
#include "harness/results/result_file.hpp"

namespace reprise {

/// Adds the figures of harness/results/node_metrics.hpp to a passed case, or fails it if a stream fails.
/// `folder` holds the baseline's answer.
void sustain(Case& passed, const Path& folder, double seconds, const Json& machine, double timeout_s);

/// What `sustain` does with its streams' records.
void add_streams(Case& passed, const std::vector<Case>& streams);

/// For one stream's process: waits until the others are ready, repeats `job`, and keeps the figures in
/// `record`.
void run_stream(const Launch& launch, const std::function<void()>& job, Case& record);

/// Tells the other streams not to wait for this one.
void release_other_streams(const Launch& launch);

}  // namespace reprise
