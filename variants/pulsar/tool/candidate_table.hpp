// The columns in which a search lists its candidates.
#pragma once

#include "variants/pulsar/tool/search_file.hpp"

namespace reprise::pulsar {

/// Passes the name and the value of each column to `visit`.
template <class Visit>
void visit_columns(const Finding& finding, const SearchPlan& plan, Visit visit) {
  visit("frequency_hz", finding.frequency_hz);
  visit("period_s", 1 / finding.frequency_hz);
  visit("z", finding.z);
  visit("dm", finding.dm);
  visit("harmonics", finding.harmonics);
  visit("power", finding.power);
  visit("sigma", finding.sigma);
  visit("false_alarms", plan.false_alarms(finding.sigma));
}

/// A heading, and a line for each candidate with all its digits.
std::string candidates_csv(const SearchReport& report);

}  // namespace reprise::pulsar
