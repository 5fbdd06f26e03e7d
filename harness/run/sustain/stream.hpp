#pragma once

#include "harness/run/task.hpp"

namespace reprise {

/// Carries out a SustainedStream. Together with the other streams, it searches for the number of jobs in
/// flight, and then holds that load. If this stream had a part in the load, `record` gets its figures for
/// add_streams(). Throws as a Load does.
void run_stream(const ProcessTask& task, Case& record);

}  // namespace reprise
