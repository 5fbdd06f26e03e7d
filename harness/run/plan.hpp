// Turns what the user asked for into a list of cases.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/registry.hpp"
#include "harness/results/case.hpp"

namespace reprise {

struct Selection {
  std::vector<std::string> workloads;  ///< Glob patterns; an empty list means all.
  std::vector<std::string> variants;   ///< Glob patterns; an empty list means all.
  std::string size = "quick";          ///< Of a generated input. Empty for the parameters' own defaults.
  /// Each combination of the values is a case. A setting applies to the workloads and variants that have it.
  std::map<std::string, std::vector<std::string>> settings;
  std::map<std::string, Path> inputs;
  std::uint64_t seed = 1;
  /// A variant that uses threads gets a case for each number. An empty list means default_threads().
  std::vector<int> threads;
  int device = 0;
  /// Outside programs, which are chosen whatever `variants` says. If no workload is named, theirs are meant.
  std::vector<const VariantEntry*> programs;
};

/// Returns the cases in the order to run them: problem by problem, and from the baseline to the tuned
/// variants. The cases of outside programs come last. Throws InputError for a pattern that matches nothing,
/// an unknown setting or input, or a value out of range. The input files are not read, so the keys lack their
/// digests.
std::vector<CaseKey> plan_cases(const Selection& selection);

/// While the built-in variants run, the baseline's answers lie in files, where a program could read them.
void put_programs_last(std::vector<CaseKey>& cases);

/// The variant's own parameters, the harness's `deadline_parameter`, and for one that uses a GPU,
/// `multiprocessors_parameter`.
std::vector<ParameterSpec> parameters_of(const VariantInfo& variant);

/// The baseline's case for the same problem as `key`.
CaseKey baseline_of(const CaseKey& key);

/// Whether the case's input is generated, and is one of the problems that its workload lists under a size.
bool is_listed_problem(const CaseKey& key);

}  // namespace reprise
