// The parts of a paper's section that give its claims. `number` is the paper's place in the report.
#pragma once

#include "reports/claims/reproduction.hpp"
#include "reports/render/document.hpp"

namespace reprise {

Entry entry_of(Verdict verdict);

std::string experiment_anchor(std::size_t number, std::size_t experiment);
/// `claim` counts through the whole paper.
std::string claim_anchor(std::size_t number, std::size_t claim);

/// Adds a table for each kind of claim, with the published and the measured figure and the verdict. Returns
/// false, and adds nothing, if no machine has verdicts.
bool add_claims(Document& document, const Reproduction& reproduction, std::size_t number);

/// Adds the test, the reasons and the sweeps of each claim of one experiment.
void add_evidence(Document& document, const Reproduction& reproduction, std::size_t number,
                  std::size_t experiment);

}  // namespace reprise
