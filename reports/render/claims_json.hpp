#pragma once

#include "reports/claims/reproduction.hpp"

namespace reprise {

/// The text that `reprise report --json` prints. docs/reports.md lists its keys.
std::string claims_json(const std::vector<Reproduction>& reproductions);

}  // namespace reprise
