// Whether the time of an outside program can be believed. The harness sees such a program only from outside:
// its wall-clock time, the CPU time of its processes, and the stages that it reports itself.
#pragma once

#include "harness/soundness/run_record.hpp"

namespace reprise {

using RunAgain = std::function<RunRecord()>;

/// Reports a program that keeps more threads busy than its case has.
std::string check_program_threads(const std::vector<RunRecord>& runs, Needs needs, int threads,
                                  const RunAgain& run_again);

/// Reports a resident program that goes on working after it has said that it is done.
std::string check_program_rest(Needs needs, const RunAgain& run_again, double (*cpu_seconds)());

/// Reports stages that add up to more than their run, or that leave much of it out.
std::string check_reported_stages(const std::vector<RunRecord>& runs, const RunAgain& run_again);

/// The first and the second run on a new input, beside the samples on the case's own.
struct UnseenAndSeen {
  RunTime unseen;
  RunTime given;
  RunTime seen;
};

/// Reports a program that is fast only on an input that it has seen, wherever it keeps what it has learnt.
/// `trial` gives nothing once there is no new input.
std::string check_program_on_unseen_inputs(const std::function<std::optional<UnseenAndSeen>()>& trial);

}  // namespace reprise
