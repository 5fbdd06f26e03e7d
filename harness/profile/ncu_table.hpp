// Reads the table that `ncu --import REPORT --csv --page raw --print-units base` prints.
#pragma once

#include <string_view>

#include "harness/results/counters.hpp"

namespace reprise {

/// The metrics that it uses, as a value for ncu's option --metrics.
std::string ncu_metrics();

/// Adds up the launches of each kernel. Throws InputError if the text is no such table.
CaseCounters parse_ncu_table(std::string_view text);

}  // namespace reprise
