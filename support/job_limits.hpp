// What a container or a scheduler allows this process. `root` is where /proc and /sys are.
#pragma once

#include "support/files.hpp"

namespace reprise {

/// The bytes that this process may use: the least of the machine's memory, its ulimits, and its control
/// groups' limits, which containers and Slurm set.
double memory_limit(const Path& root = "/");

/// How many CPUs' worth of time this process may use, whichever cores it runs on. That is the least of its
/// control groups' quotas, as `docker --cpus` sets them, and of the CPUs that Slurm has allocated on this
/// node. It is infinite if nothing sets a limit.
double cpu_limit(const Path& root = "/");

/// Returns `wanted`, or as many threads as can run without exceeding cpu_limit() if that is fewer.
int threads_within_limit(int wanted);

}  // namespace reprise
