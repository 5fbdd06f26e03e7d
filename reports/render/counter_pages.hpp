// Lays out a profiler's counters, for the terminal and as the evidence for a claim.
#pragma once

#include "harness/results/counters.hpp"
#include "reports/render/document.hpp"

namespace reprise {

struct NamedCounters {
  std::string name;
  CaseCounters counters;
};

/// Adds a table of the kernels of each. Of two, it also sets the sums side by side, with the largest
/// differences first.
void add_counters(Document& document, const std::vector<NamedCounters>& profiles);

}  // namespace reprise
