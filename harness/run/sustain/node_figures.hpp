// From what each stream has counted to the figures of the whole node.
#pragma once

#include "harness/results/machine_record.hpp"
#include "harness/run/sustain/job_tally.hpp"

namespace reprise {

/// Runs in a stream's process. It puts the tally into the case that goes back to the parent.
void store_tally(const JobTally& tally, SustainMethod method, int jobs_in_flight, Case& stream);

/// Combines the cases that the streams returned. One that passed without a SustainedRun was not needed. A
/// device's clock and energy come from the first of its streams.
void add_streams(Case& passed, const std::vector<Case>& streams, const Ceilings& ceilings);

}  // namespace reprise
