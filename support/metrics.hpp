#pragma once

#include <map>
#include <optional>
#include <string>

namespace reprise {

/// A figure other than a time, such as a calibrated split or a fitted kernel sum.
struct Metric {
  Metric() = default;
  /// A plain number is an exact metric. The mean of a sample also has a standard error.
  Metric(double number, std::optional<double> error = {}) : value(number), standard_error(error) {}
  bool operator==(const Metric&) const = default;

  double value = 0;
  std::optional<double> standard_error;
};

using Metrics = std::map<std::string, Metric>;

}  // namespace reprise
