// Measures the throughput of a whole node. This file is the parent's side: it plans the streams, which are
// child processes, and starts them. docs/method.md sets out what they do.
#pragma once

#include "harness/results/machine_record.hpp"
#include "harness/run/task.hpp"

namespace reprise {

/// Gives a passed case its SustainedRun, or fails the case if a stream fails. `folder` holds the baseline's
/// answer.
void sustain(Case& passed, const Path& folder, double seconds, const MachineRecord& machine,
             double timeout_s);

/// What the streams repeat, and whether several of those jobs may share a process.
enum class JobKind : char { VariantRun, Command, ThreadSafeCommand };

/// `memory_bytes` is what the streams may use together.
NodePlan plan_node(const Case& passed, JobKind kind, double seconds, const MachineRecord& machine,
                   double memory_bytes);

}  // namespace reprise
