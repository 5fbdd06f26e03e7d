#pragma once

#include "harness/registry.hpp"
#include "harness/run/task.hpp"

namespace reprise {

InputRequest input_request(const CaseKey& key, const Path& folder);

/// Makes the case's GPU, or the part of it that the case asks for, this thread's for good. Throws
/// Unavailable.
void select_gpu_for(const CaseKey& key);

/// The name of the case's range on a profiler's timeline, such as "convolution:cuda-shared".
std::string range_name(const CaseKey& key);

/// The file in a problem's folder that holds the baseline's answer.
Path reference_file(const Path& folder);
/// The same for the altered input. The file is missing if the baseline refused that input.
Path altered_reference_file(const Path& folder);

/// A skipped case, with what the registry knows of its workload and its variant.
Case unrun_case(const CaseKey& key);

/// Carries out the task in this process. Bad input throws InputError; every other outcome is the case's
/// status.
Case measure(const ProcessTask& task);

}  // namespace reprise
