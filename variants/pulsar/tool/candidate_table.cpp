#include "variants/pulsar/tool/candidate_table.hpp"

#include <fmt/format.h>

namespace reprise::pulsar {

std::string candidates_csv(const SearchReport& report) {
  std::string text;
  visit_columns({.frequency_hz = 1}, report.plan,
                [&](const char* name, auto /*value*/) { text += fmt::format("{},", name); });
  text.back() = '\n';
  for (const Finding& finding : report.output.findings) {
    visit_columns(finding, report.plan,
                  [&](const char* /*name*/, auto value) { text += fmt::format("{},", value); });
    text.back() = '\n';
  }
  return text;
}

}  // namespace reprise::pulsar
