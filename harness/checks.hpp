#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <string>

#include "harness/results/values.hpp"

namespace reprise {

/// Gathers the error of every element of an array. A NaN counts as an infinite error.
class ErrorTally {
 public:
  /// Elements are named as (x, y) in rows of `row_length`.
  explicit ErrorTally(std::size_t row_length) : row_length_(row_length) {}

  /// The error is the difference in units of `scale`.
  void add(std::size_t index, double expected, double actual, double scale) {
    ++count_;
    if (actual == expected) return;
    double error = std::abs(actual - expected) / scale;
    if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
    ++unequal_;
    squares_ += error * error;
    if (error > worst_.error) worst_ = {index, expected, actual, error};
  }

  /// Every element of two arrays of one size, with a scale of 1.
  template <class Array>
  void add_all(const Array& expected, const Array& actual) {
    for (std::size_t index = 0; index < expected.size(); ++index)
      add(index, expected[index], actual[index], 1);
  }

  [[nodiscard]] Check worst(std::string name, double limit, std::string why) const;
  [[nodiscard]] Check rms(std::string name, double limit, std::string why) const;
  /// The number of elements that differ at all.
  [[nodiscard]] Check unequal(std::string name, double limit, std::string why) const;

 private:
  struct Element {
    std::size_t index = 0;
    double expected = 0;
    double actual = 0;
    double error = 0;
  };

  [[nodiscard]] std::string where() const;

  std::size_t row_length_;
  std::size_t count_ = 0;
  std::size_t unequal_ = 0;
  double squares_ = 0;
  Element worst_;
};

/// One line on the first failed check; empty if all passed. No checks at all is a failure.
std::string first_failure(const Checks& checks);

}  // namespace reprise
