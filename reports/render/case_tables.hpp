// The plain tables that `run` and `machine` print.
#pragma once

#include <string>
#include <vector>

#include "harness/results/result_file.hpp"

namespace reprise {

/// Gives a table for each problem, with a row for each variant: its times, speedups and nearness to its
/// floor.
std::string render_cases(const std::vector<Case>& cases);

/// Gives a heading row, and then a row for each property of the machine with its value in readable units.
std::vector<std::vector<std::string>> machine_facts(const MachineRecord& machine);

}  // namespace reprise
