// Measures the throughput of a whole node. One process on each GPU, or on each group of cores, repeats the
// job for a stated time, and all of those streams run at once.
#pragma once

#include <functional>

#include "harness/results/machine_record.hpp"
#include "harness/run/task.hpp"

namespace reprise {

/// Gives a passed case its SustainedRun, or fails the case if a stream fails. `folder` holds the baseline's
/// answer.
void sustain(Case& passed, const Path& folder, double seconds, const MachineRecord& machine,
             double timeout_s);

/// The last step of sustain(): combines the cases that the streams' processes returned.
void add_streams(Case& passed, const std::vector<Case>& streams);

/// Runs in a stream's process. It waits until the other streams are ready, repeats `job`, and stores the
/// figures in `record`. `folder` is the stream's own.
void run_stream(const SustainedStream& stream, const Path& folder, const std::function<void()>& job,
                Case& record);

/// Tells the other streams not to wait any longer for the one that owns `folder`.
void release_other_streams(const Path& folder);

}  // namespace reprise
