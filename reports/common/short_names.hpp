#pragma once

#include <set>

#include "reports/common/machines.hpp"

namespace reprise {

/// Names cases briefly, by only those parameters in which the listed cases of a workload differ.
class ShortNames {
 public:
  void add(const std::string& workload, const Parameters& parameters) {
    for (const auto& [name, value] : parameters.values) values_[{workload, name}].insert(value);
  }

  /// The case must have been added.
  [[nodiscard]] std::string of(const std::string& workload, const std::string& variant,
                               Parameters parameters) const {
    std::erase_if(parameters.values,
                  [&](const auto& parameter) { return values_.at({workload, parameter.first}).size() == 1; });
    return describe_case(workload, variant, parameters);
  }

 private:
  std::map<std::pair<std::string, std::string>, std::set<Value>> values_;
};

}  // namespace reprise
