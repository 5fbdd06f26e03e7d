#pragma once

#include "reports/document.hpp"
#include "reports/machines.hpp"

namespace reprise {

/// The spread of many nodes, naming those that are wrong, missing, unfinished, or slower than the median node
/// by more than `tolerance`, a share.
Document report_on_cluster(const std::vector<Machine>& nodes, const std::vector<std::string>& expected,
                           double tolerance);

}  // namespace reprise
