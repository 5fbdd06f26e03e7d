// The answer in one screen: the top of the page, and what `reproduce` prints when it ends.
#pragma once

#include "reports/claims/reproduction.hpp"
#include "reports/render/document.hpp"

namespace reprise {

/// Adds for each machine a chart of every claim and a sentence on each paper, and then the tallies.
void add_overview(Document& document, const std::vector<Reproduction>& reproductions);

/// The same for a terminal. A few claims are listed one by one.
std::string summary_text(const std::vector<Reproduction>& reproductions);

}  // namespace reprise
