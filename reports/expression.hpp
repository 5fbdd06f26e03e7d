// How a table's cell or a claim comes from measurements: arithmetic on references such as
//
//     original@3k[read+init] / hybrid@3k[read+init]
//
// with + - * /, parentheses, numbers, min(...) and max(...). A time is the median of its samples, unless its
// reference stands in mean(...) or stdev(...).
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace reprise {

/// A value and bounds on it. Arithmetic carries the bounds at their worst, so a result's are never too tight.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  bool bounded = true;  ///< False if it rests on a single sample, whose spread is unknown.
};

struct Reference {
  std::string case_name;
  std::string size;
  std::vector<std::string> quantities;  ///< Stages to add up, or "total", or one metric or parameter.
  std::string statistic;                ///< "mean", "stdev", or empty for the median.
};

/// As an expression spells it.
std::string to_string(const Reference& reference);

/// Throws InputError unless `text` is one reference and no more.
Reference parse_reference(const std::string& text);

using Lookup = std::function<std::optional<Estimate>(const Reference&)>;

/// Empty if a reference has no value, or a divisor may be 0. `lookup` sees every reference either way. Throws
/// InputError for bad syntax.
std::optional<Estimate> evaluate(const std::string& expression, const Lookup& lookup);

}  // namespace reprise
