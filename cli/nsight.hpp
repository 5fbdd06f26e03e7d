// Finds and starts the command-line programs of Nsight Systems and Nsight Compute.
#pragma once

#include "cli/command.hpp"

namespace reprise::cli {

/// `tool` is "nsys" or "ncu". It looks on the PATH and in the CUDA toolkit, and for nsys also inside Nsight
/// Compute, which ships a copy. The result is empty if there is none.
Path find_nsight(const std::string& tool);

/// With a signal's number added, this is the status of a tool that the user has stopped.
constexpr int exit_signalled = 128;

/// Runs a command whose first word is one of those two, and returns its exit status. Its standard output goes
/// to `output`, if that is given. It waits even after Ctrl-C, as the tool may then still write its report. If
/// the tool is not installed, it prints the command and throws InputError.
int run_nsight(Arguments command, const Path& output = {});

}  // namespace reprise::cli
