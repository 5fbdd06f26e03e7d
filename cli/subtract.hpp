#pragma once

#include "variants/subtraction/tool/request.hpp"

namespace reprise::cli {

/// Warnings, and unless `quiet` the notes and a line on each region, on standard error.
void say_report(const subtraction::SubtractReport& report, bool quiet);

/// Gives the request what its outputs' headers say about their making.
void add_provenance(subtraction::SubtractRequest& request, const std::vector<std::string>& command_line);

}  // namespace reprise::cli
