#pragma once

#include <string>
#include <vector>

#include "harness/results/result_file.hpp"

namespace reprise {

/// A table for each problem, with a row for each variant: its times, speedups and nearness to its floor.
std::string render_cases(const std::vector<Case>& cases);

/// A result's `machine` object for people: a heading, then each property and its value.
std::vector<std::vector<std::string>> machine_facts(const Json& machine);

}  // namespace reprise
