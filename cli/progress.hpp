// What a command shows on standard error while its cases run.
#pragma once

#include "harness/run/runner.hpp"

namespace reprise::cli {

/// Prints a line for each launch. `cases` must outlive the result.
Progress line_for_each_launch(const std::vector<CaseKey>& cases, const RunOptions& options);

/// Shows a bar with the time left, and prints a line only for a case that fails. Away from a terminal, the
/// bar is printed once for each tenth of the run. `repeats` is the expected time of all later launches, as a
/// multiple of that of the first ones. `cases` must outlive the result.
Progress progress_bar(const std::vector<CaseKey>& cases, const RunOptions& options, double repeats);

}  // namespace reprise::cli
