#include "cli/profile_cases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"

namespace reprise::cli {
namespace {

// The plan has all of the selection's variants, since a setting may belong to only one of them.
ProfiledCase case_of(const Selection& selection, const std::string& variant, const std::string& swept) {
  ProfiledCase chosen{.label = variant};
  for (const CaseKey& key : plan_cases(selection)) {
    if (key.variant == variant) chosen.key = key;
  }
  if (chosen.key.variant.empty()) throw InputError(variant + " has no case with these settings");
  for (const auto& [name, value] : chosen.key.parameters.values) {
    if (selection.settings.contains(name))
      chosen.settings.push_back(fmt::format("--set={}={}", name, to_string(value)));
  }
  if (!swept.empty()) chosen.label += fmt::format(" {}={}", swept, selection.settings.at(swept).front());
  return chosen;
}

}  // namespace

std::vector<ProfiledCase> cases_to_profile(const Selection& selection, bool allows_two) {
  std::size_t count = selection.variants.size();
  std::string swept;
  for (const auto& [name, values] : selection.settings) {
    count = std::min<std::size_t>(count * values.size(), 3);
    if (values.size() > 1) swept = name;
  }
  if (count > (allows_two ? 2 : 1))
    throw InputError(
        "a profile is of one variant and one value of each setting, or with --tool ncu of two; `run` takes a "
        "sweep");
  std::vector<ProfiledCase> cases;
  for (std::size_t k = 0; k < count; ++k) {
    Selection one = selection;
    if (!swept.empty()) one.settings[swept] = {selection.settings.at(swept)[k]};
    cases.push_back(case_of(one, selection.variants[swept.empty() ? k : 0], swept));
  }
  if (count == 2 && cases[0].key == cases[1].key)
    throw InputError("the two cases to be compared are the same");
  return cases;
}

}  // namespace reprise::cli
