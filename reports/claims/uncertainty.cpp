#include "reports/claims/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace reprise {
namespace {

// Each operation is monotonic in each operand, so its extremes lie at the corners.
template <class Operation>
Estimate at_corners(const Estimate& left, const Estimate& right, Operation operation) {
  const auto [low, high] = std::minmax({operation(left.low, right.low), operation(left.low, right.high),
                                        operation(left.high, right.low), operation(left.high, right.high)});
  return {.value = operation(left.value, right.value),
          .low = low,
          .high = high,
          .bounded = left.bounded && right.bounded};
}

// A difference that is well clear of 0 behaves like any other positive quantity.
bool is_clearly_positive(const Estimate& estimate) { return estimate.low > estimate.value / 2; }

}  // namespace

Uncertain::Uncertain(Estimate measured, const std::string& figure, const std::string& processes)
    : estimate_(std::move(measured)), centre_(estimate_.value), is_scale_(estimate_.low > 0) {
  if (estimate_.low == estimate_.high) return;
  std::vector<double> shifts = estimate_.by_process;
  if (shifts.size() > 1 && std::ranges::min(shifts) > 0) {
    for (double& shift : shifts) shift = std::log(shift);
    const double mean = std::reduce(shifts.begin(), shifts.end()) / std::ssize(shifts);
    centre_ = std::exp(mean);
    for (double& shift : shifts) shift = centre_ * (shift - mean);
    shifts_[processes] = shifts;
    return;
  }
  const auto [low, high] = std::pair(estimate_.low, estimate_.high);
  centre_ = is_scale_ ? std::sqrt(low * high) : (low + high) / 2;
  const double width = is_scale_ ? centre_ * std::log(high / low) : high - low;
  shifts_[figure] = {width / 2 / student_factor(INFINITY)};
}

template <class Operation>
Uncertain Uncertain::combine(const Uncertain& left, const Uncertain& right, Operation operation,
                             double left_slope, double right_slope) {
  Uncertain result(operation(left.centre_, right.centre_));
  result.estimate_ = at_corners(left.estimate_, right.estimate_, operation);
  result.is_scale_ = left.is_scale_ && right.is_scale_;
  for (const auto& [operand, slope] : {std::pair(&left, left_slope), std::pair(&right, right_slope)}) {
    for (const auto& [source, shifts] : operand->shifts_) {
      std::vector<double>& sums = result.shifts_[source];
      sums.resize(std::max(sums.size(), shifts.size()));
      for (std::size_t k = 0; k < shifts.size(); ++k) sums[k] += slope * shifts[k];
    }
  }
  return result;
}

// The sources' variances add up, and the Welch-Satterthwaite equation gives the degrees of freedom.
void Uncertain::take_welch_interval() {
  double variance = 0;
  double unsteadiness = 0;
  for (const auto& [source, shifts] : shifts_) {
    const auto count = static_cast<double>(shifts.size());
    const double squares = std::transform_reduce(shifts.begin(), shifts.end(), shifts.begin(), 0.0);
    const double own = count > 1 ? squares / (count - 1) / count : squares;
    variance += own;
    if (count > 1) unsteadiness += own * own / (count - 1);
  }
  if (!std::isfinite(variance * variance)) return;
  const double freedom = unsteadiness > 0 ? variance * variance / unsteadiness : INFINITY;
  const double margin = student_factor(freedom) * std::sqrt(variance);
  const auto bound = [&](double side) {
    return is_scale_ ? centre_ * std::exp(side / centre_) : centre_ + side;
  };
  estimate_.low = std::min(bound(-margin), estimate_.value);
  estimate_.high = std::max(bound(margin), estimate_.value);
}

// With an exact operand, the corners are the interval itself, and so they stay.

Uncertain operator+(const Uncertain& left, const Uncertain& right) {
  Uncertain sum = Uncertain::combine(left, right, std::plus{}, 1, 1);
  if (!left.is_exact() && !right.is_exact()) sum.take_welch_interval();
  return sum;
}

Uncertain operator-(const Uncertain& left, const Uncertain& right) {
  Uncertain difference = Uncertain::combine(left, right, std::minus{}, 1, -1);
  difference.is_scale_ = false;
  if (!left.is_exact() && !right.is_exact()) difference.take_welch_interval();
  difference.is_scale_ = is_clearly_positive(difference.estimate_);
  return difference;
}

Uncertain operator*(const Uncertain& left, const Uncertain& right) {
  Uncertain product = Uncertain::combine(left, right, std::multiplies{}, right.centre_, left.centre_);
  if (!left.is_exact() && !right.is_exact()) product.take_welch_interval();
  return product;
}

std::optional<Uncertain> operator/(const Uncertain& left, const Uncertain& right) {
  if (right.estimate_.low <= 0 && right.estimate_.high >= 0) return std::nullopt;
  Uncertain quotient = Uncertain::combine(left, right, std::divides{}, 1 / right.centre_,
                                          -left.centre_ / (right.centre_ * right.centre_));
  // A divisor that comes near 0 bends the quotient too much for a slope to describe it.
  if (!left.is_exact() && !right.is_exact() && right.is_scale_) quotient.take_welch_interval();
  return quotient;
}

// Where the intervals overlap, either operand may be the extreme, so it becomes a source of its own.
Uncertain Uncertain::extreme(bool least, const Uncertain& left, const Uncertain& right,
                             const std::string& name) {
  const Estimate bounds = at_corners(left.estimate_, right.estimate_, [=](double first, double second) {
    return least ? std::min(first, second) : std::max(first, second);
  });
  const bool left_is_lower = left.estimate_.high <= right.estimate_.low;
  if (!left_is_lower && right.estimate_.high > left.estimate_.low) return {bounds, name, name};
  Uncertain chosen = left_is_lower == least ? left : right;
  chosen.estimate_.bounded = bounds.bounded;
  return chosen;
}

}  // namespace reprise
