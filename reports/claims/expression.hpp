// The expressions by which a paper computes a table's cell or a claim from measurements. They are arithmetic
// on references, such as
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

#include "harness/results/statistics.hpp"

namespace reprise {

/// One measurement, spelt `case_name@size[quantities]`.
struct Reference {
  std::string case_name;
  std::string size;
  std::vector<std::string> quantities;  ///< Stages to add up, or "total", or one metric or parameter.
  std::string without;                  ///< A stage within those, whose time is taken off.
  std::string statistic;                ///< "mean", "stdev", or empty for the median.
};

/// Spells the reference as an expression does.
std::string to_string(const Reference& reference);

/// Throws InputError unless `text` is one reference and no more.
Reference parse_reference(const std::string& text);

/// Throws InputError for bad syntax.
std::vector<Reference> references_in(const std::string& expression);

/// Puts `key` in the place of each $.
std::string with_key(const std::string& pattern, const std::string& key);

/// Makes the references to the case `from` refer to the case `to`.
std::string with_case_renamed(std::string expression, const std::string& from, const std::string& to);

using Lookup = std::function<std::optional<Estimate>(const Reference&)>;

/// The result has a 95% interval, as uncertainty.hpp carries it. It is empty if a reference has no value or a
/// divisor may be 0, but `lookup` is called for every reference even then.
/// Throws InputError for bad syntax.
std::optional<Estimate> evaluate(const std::string& expression, const Lookup& lookup);

}  // namespace reprise
