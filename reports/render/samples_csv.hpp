// Every sample of some results, as a table for a spreadsheet or a data frame.
#pragma once

#include "reports/common/machines.hpp"

namespace reprise {

/// Has a row for each sample and stage of each passed case, and a column for each parameter. The columns are
/// those of Python's reprise.load(), which docs/python.md lists. Each machine must be of one file, with all
/// its samples.
std::string samples_csv(const std::vector<Machine>& machines);

}  // namespace reprise
