// Which verdict an interval gets. docs/verdicts.md sets out the scheme.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "harness/results/statistics.hpp"

namespace reprise {

enum class Verdict : char { Reproduced, Larger, Smaller, Vanished, Reversed, Inconclusive, Moot, NotRun };
inline constexpr std::array all_verdicts{Verdict::Reproduced, Verdict::Larger,   Verdict::Smaller,
                                         Verdict::Vanished,   Verdict::Reversed, Verdict::Inconclusive,
                                         Verdict::Moot,       Verdict::NotRun};

std::string to_string(Verdict verdict);

/// The values from `low` to `high`, either of which may be infinite.
struct Band {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool holds(const Estimate& measured) const {
    return low <= measured.low && measured.high <= high;
  }
  [[nodiscard]] bool excludes(const Estimate& measured) const {
    return measured.high < low || high < measured.low;
  }
};

/// What a paper says of a quantity.
struct Expectation {
  Band claimed;
  /// `claimed` is a printed figure or range, which gets a tolerance. Otherwise it is limits, which get none.
  bool is_figure = false;
  std::optional<double> neutral;    ///< The value that would mean no effect.
  std::optional<double> tolerance;  ///< As a fraction of the figure, in place of the usual one.
  double least_difference = 0;      ///< The smallest effect of interest where `neutral` is 0 or less.

  /// 1 for a claim of more than `neutral`, and -1 for less. It is 0 for one of no effect, or with no
  /// `neutral`.
  [[nodiscard]] int direction() const;
  /// The end of `claimed` that is nearer to no effect. It needs a direction.
  [[nodiscard]] double nearer_end() const { return direction() > 0 ? claimed.low : claimed.high; }
  /// Whether the claim is of an effect, but gives no size for it.
  [[nodiscard]] bool has_only_a_direction() const { return direction() != 0 && nearer_end() == neutral; }
  /// The values within the smallest effect of interest of `neutral`, if there is one.
  [[nodiscard]] std::optional<Band> no_effect() const;
  [[nodiscard]] Band reproduced() const;
  /// Whether the published effect is itself under the smallest effect of interest.
  [[nodiscard]] bool is_too_small_to_test() const;
};

/// A verdict rests on the whole interval, never on the value alone.
Verdict verdict_of(const Expectation& expected, const Estimate& measured);

}  // namespace reprise
