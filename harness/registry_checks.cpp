#include "harness/registry_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "reprise/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

[[noreturn]] void fail(const std::string& culprit, const std::string& cause) {
  throw InputError(fmt::format("the registration of {}: {}", culprit, cause));
}

// What a user types is put in lower case, and a parameter's hyphens become underscores.
void require_typable(const std::string& culprit, const std::string& name, const char* barred) {
  if (name.empty() || name != lower_case(name) || name.find_first_of(barred) != std::string::npos)
    fail(culprit, fmt::format("the name '{}' must be in lower case, with none of '{}'", name, barred));
}

void add_names(const std::string& culprit, const std::vector<ParameterSpec>& specs,
               std::vector<std::string>& names) {
  for (const ParameterSpec& spec : specs) {
    require_typable(culprit, spec.name, " =-");
    for (const std::string& word : spec.words) require_typable(culprit, word, " ,");
    if (std::ranges::count(names, spec.name) > 0)
      fail(culprit, "there is a parameter '" + spec.name + "' already");
    names.push_back(spec.name);
  }
}

// Returns the names of its parameters.
std::vector<std::string> check_workload(const WorkloadEntry& workload, const Registry& all) {
  require_typable(workload.name, workload.name, " *?[");
  for (const InputSpec& input : workload.info.inputs) require_typable(workload.name, input.name, " =-");
  if (!all.all_variants().contains({workload.name, baseline_variant}))
    fail(workload.name, fmt::format("it needs a variant named {}", baseline_variant));
  std::vector<std::string> names;
  add_names(workload.name, workload.info.parameters, names);
  for (const auto& [size, problems] : workload.info.sizes) {
    if (problems.empty())
      fail(workload.name, "the size " + size + " has no problem; {Parameters{}} is the defaults");
    for (const Parameters& problem : problems) {
      for (const auto& [name, value] : problem.values) {
        if (std::ranges::count(names, name) == 0)
          fail(workload.name, fmt::format("the size {} sets '{}', which is no parameter{}", size, name,
                                          choices(name, names)));
      }
    }
  }
  return names;
}

}  // namespace

void check_registrations(const Registry& all) {
  if (!all.repeated().empty()) fail(all.repeated().front(), "that name is taken");
  std::map<std::string, std::vector<std::string>> parameters;
  for (const WorkloadEntry* workload : all.workloads())
    parameters[workload->name] = check_workload(*workload, all);
  for (const auto& [key, variant] : all.all_variants()) {
    const std::string culprit = key.first + ' ' + key.second;
    if (!parameters.contains(key.first)) fail(culprit, "its workload has no RegisterWorkload");
    if (const std::type_info& job = *all.workload(key.first).job;
        variant.job != nullptr && *variant.job != job) {
      fail(culprit,
           fmt::format("it is a variant of the type {}, but that workload's job is {}",
                       boost::core::demangle(variant.job->name()), boost::core::demangle(job.name())));
    }
    require_typable(culprit, key.second, " *?[");
    std::vector<std::string> names = parameters.at(key.first);
    add_names(culprit, variant.info.parameters, names);
  }
}

}  // namespace reprise
