// Whether the stages' times are those of the work. Claims and floors rest on them.
#pragma once

#include "harness/soundness/run_record.hpp"

namespace reprise {

/// Reports a stage that is not among the `declared` ones, and whose name is like that of a stage of `work`.
/// Other missing, misspelt or unlisted stages leave the time sound, and are added to `notes`.
std::string check_stage_names(const RunRecord& run, const Work& work,
                              const std::vector<std::string>& declared, std::vector<std::string>& notes);

/// Reports a CPU variant that spends much of every run outside all of its stages.
std::string check_stage_coverage(const std::vector<RunRecord>& runs,
                                 const std::function<RunRecord()>& run_again);
/// Does the same for a variant that uses a GPU. Gaps that may be waits for a shared GPU are added to `notes`.
std::string check_gpu_stage_coverage(const std::vector<RunRecord>& runs,
                                     const std::function<void(Stages&)>& run,
                                     std::vector<std::string>& notes);

/// Reports GPU work that no stage's clock sees, because it is on another stream or outside every scope. It
/// finds that in runs of its own, which wait for the whole GPU at both ends of each scope.
std::string check_streams(const Work& work, const std::function<void(Stages&)>& run);

}  // namespace reprise
