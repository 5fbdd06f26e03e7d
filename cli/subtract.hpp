#pragma once

#include "variants/subtraction/tool/request.hpp"

namespace reprise::cli {

/// Warnings, and unless `quiet` the notes and a line on each region, on standard error.
void say_report(const subtraction::SubtractReport& report, bool quiet);

}  // namespace reprise::cli
