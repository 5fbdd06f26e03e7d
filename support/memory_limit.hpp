#pragma once

#include "support/files.hpp"

namespace reprise {

/// The bytes that this process may use: the least of the machine's memory, its ulimits, and its control
/// groups' limits, which containers and Slurm set. `root` is where /proc and /sys are.
double memory_limit(const Path& root = "/");

}  // namespace reprise
