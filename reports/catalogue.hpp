#pragma once

#include <functional>

#include "harness/results/case.hpp"

namespace reprise {

/// What this program knows of workloads, and result files do not say. Each also answers for one that it
/// lacks.
struct Catalogue {
  /// A workload's field; for an unknown one, its own name.
  std::function<std::string(const std::string& workload)> field_of = [](const std::string& workload) {
    return workload;
  };
  /// A case's parameters, less those of its variant.
  std::function<Parameters(const CaseKey&)> problem_parameters = [](const CaseKey& key) {
    return key.parameters;
  };
  /// The parameters, with the defaults of all that they leave out.
  std::function<Parameters(const CaseKey&)> with_defaults = [](const CaseKey& key) { return key.parameters; };
};

}  // namespace reprise
