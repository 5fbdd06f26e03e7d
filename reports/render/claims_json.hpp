#pragma once

#include "reports/claims/reproduction.hpp"
#include "reports/compare/history.hpp"

namespace reprise {

/// The text that `reprise report --json` prints. docs/reports.md lists its keys.
std::string claims_json(const std::vector<Reproduction>& reproductions,
                        const std::optional<History>& history);

}  // namespace reprise
