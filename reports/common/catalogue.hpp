#pragma once

#include <functional>

#include "harness/results/case.hpp"

namespace reprise {

/// What this program knows about workloads that result files do not say. A result may come from another
/// program, so each function also has an answer for an unknown workload.
struct Catalogue {
  /// The field that a workload belongs to. An unknown workload is a field of its own.
  std::function<std::string(const std::string& workload)> field_of = [](const std::string& workload) {
    return workload;
  };
  /// A case's parameters without those that belong to its variant.
  std::function<Parameters(const CaseKey&)> problem_parameters = [](const CaseKey& key) {
    return key.parameters;
  };
  /// A case's parameters, completed with the default of each one that it leaves out.
  std::function<Parameters(const CaseKey&)> with_defaults = [](const CaseKey& key) { return key.parameters; };
};

}  // namespace reprise
