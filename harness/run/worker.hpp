// Runs work in fresh child processes. A crash, a hang or a ruined GPU context then costs only one case, and
// the parent never has to start CUDA or OpenMP.
#pragma once

#include "harness/results/machine_record.hpp"
#include "harness/run/task.hpp"

namespace reprise {

/// A child is started with this flag and one more argument, which main() must pass to serve_as_worker().
constexpr const char* worker_flag = "--worker";

/// Reads the request in the folder `exchange`, carries it out, and writes the reply there.
void serve_as_worker(const Path& exchange);

/// The bytes in which a task travels to a child, and their inverse.
std::string encode_task(const ProcessTask& task);
ProcessTask decode_task(const std::string& bytes);

/// Calls measure() in a child. Throws InputError and Interrupted.
Case measure_in_child(const ProcessTask& task, double timeout_s);
/// Does the same in several children, `at_once` at a time. They disturb each other, so this does not suit
/// TimedSampling.
std::vector<Case> measure_in_children(const std::vector<ProcessTask>& tasks, double timeout_s,
                                      std::size_t at_once);

/// Calls describe_machine() in a child.
MachineRecord describe_machine_in_child(int device);

}  // namespace reprise
