// Work done in a fresh child process, so that a crash, a hang or a ruined GPU context costs one case, and the
// parent never starts CUDA or OpenMP.
#pragma once

#include "harness/measure.hpp"
#include "harness/results/result_file.hpp"

namespace reprise {

/// The first argument of a child. main() must pass such a command line's second argument to
/// serve_as_worker().
constexpr const char* worker_flag = "--worker";

void serve_as_worker(const Path& exchange);

/// A launch as it travels to a child, and as the child reads it.
Json request_for(const Launch& launch);
Launch launch_in(const Json& request);

/// measure() in a child. Throws InputError and Interrupted.
Case measure_in_child(const Launch& launch, double timeout_s);
/// The same for several at once, which suits only launches whose times are not kept.
std::vector<Case> measure_in_children(const std::vector<Launch>& launches, double timeout_s);

/// describe_machine() in a child.
Json describe_machine_in_child(int device);

}  // namespace reprise
