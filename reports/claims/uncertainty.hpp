// Arithmetic on measurements that carries their uncertainty. docs/method.md explains the method.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/results/statistics.hpp"

namespace reprise {

/// A number, with its 95% interval and with how much each source of noise moves it. A source is a case's
/// processes, or a figure that came with an interval of its own. Sources are independent of each other, but
/// two numbers that share one move together: a time divided by itself is exactly 1.
class Uncertain {
 public:
  explicit Uncertain(double exact)
      : estimate_(Estimate::exact(exact)), centre_(exact), is_scale_(exact > 0) {}
  /// `figure` names the measurement, and `processes` names the processes that made it.
  Uncertain(Estimate measured, const std::string& figure, const std::string& processes);

  [[nodiscard]] const Estimate& estimate() const { return estimate_; }

  friend Uncertain operator+(const Uncertain& left, const Uncertain& right);
  friend Uncertain operator-(const Uncertain& left, const Uncertain& right);
  friend Uncertain operator*(const Uncertain& left, const Uncertain& right);
  /// The result is empty if the divisor may be 0.
  friend std::optional<Uncertain> operator/(const Uncertain& left, const Uncertain& right);
  /// The lesser of the two, or else the greater. `name` tells it from other extremes.
  static Uncertain extreme(bool least, const Uncertain& left, const Uncertain& right,
                           const std::string& name);

 private:
  [[nodiscard]] bool is_exact() const { return shifts_.empty(); }
  /// `left_slope` and `right_slope` are the derivatives of `operation` at the operands' centres.
  template <class Operation>
  static Uncertain combine(const Uncertain& left, const Uncertain& right, Operation operation,
                           double left_slope, double right_slope);
  void take_welch_interval();

  Estimate estimate_;
  double centre_ = 0;      ///< The middle of the interval. The value, a median, may lie beside it.
  bool is_scale_ = false;  ///< It is positive by nature, so its interval is symmetric in the logarithm.
  /// For each source, how far each of its processes moves the centre. A single number is a standard error.
  std::map<std::string, std::vector<double>> shifts_;
};

}  // namespace reprise
