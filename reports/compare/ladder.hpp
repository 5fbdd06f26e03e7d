// A ladder is one problem's variants in order, from the serial baseline to the tuned one.
#pragma once

#include "reports/common/catalogue.hpp"
#include "reports/common/machines.hpp"

namespace reprise {

using LadderSteps = std::vector<const Case*>;

/// Returns the timed cases of the workload's problem that has the most of them. The CPU's come before the
/// GPU's. Each group runs from the slowest to the fastest, except that the baseline is first and tuned
/// variants are last.
LadderSteps longest_ladder(const Machine& machine, const std::string& workload);

/// Returns the words of a command that measures the ladder again.
std::vector<std::string> command_for(const LadderSteps& ladder, const Machine& machine,
                                     const Catalogue& catalogue);

}  // namespace reprise
