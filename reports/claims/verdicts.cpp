#include "reports/claims/verdicts.hpp"

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

constexpr double least_factor = 1.05;    // No smaller effect is of interest.
constexpr double usual_tolerance = 1.2;  // The factor within which a printed figure is reproduced.

// A third of the claimed effect on a log scale, as a factor. It is empty unless both values are above 0.
std::optional<double> third_of_the_effect(const Expectation& expected) {
  const double neutral = expected.neutral.value_or(0);
  if (expected.direction() == 0 || neutral <= 0 || expected.nearer_end() <= 0) return std::nullopt;
  return std::exp(std::abs(std::log(expected.nearer_end() / neutral)) / 3);
}

Verdict verdict_on_an_effect(const Expectation& expected, Band none, const Estimate& measured) {
  const Band reproduced = expected.reproduced();
  const bool claims_more = expected.direction() > 0;
  const bool is_beyond = none.excludes(measured);
  if (is_beyond && claims_more != (measured.low > none.high)) return Verdict::Reversed;
  if (is_beyond && reproduced.excludes(measured))
    return claims_more == (measured.low > reproduced.high) ? Verdict::Larger : Verdict::Smaller;
  if (expected.is_too_small_to_test()) return Verdict::Moot;
  if (reproduced.holds(measured)) return Verdict::Reproduced;
  return none.holds(measured) && reproduced.excludes(measured) ? Verdict::Vanished : Verdict::Inconclusive;
}

}  // namespace

std::string to_string(Verdict verdict) {
  constexpr std::array names{"reproduced", "larger",       "smaller", "vanished",
                             "reversed",   "inconclusive", "moot",    "not run"};
  return names.at(static_cast<std::size_t>(verdict));
}

int Expectation::direction() const {
  if (!neutral || (claimed.low == *neutral && claimed.high == *neutral)) return 0;
  if (claimed.low >= *neutral) return 1;
  return claimed.high <= *neutral ? -1 : 0;
}

std::optional<Band> Expectation::no_effect() const {
  if (!neutral) return std::nullopt;
  if (*neutral > 0 && (direction() == 0 || nearer_end() > 0)) {
    const double factor = std::max(least_factor, third_of_the_effect(*this).value_or(1));
    return Band{*neutral / factor, *neutral * factor};
  }
  const double difference =
      std::max(least_difference, direction() != 0 ? std::abs(nearer_end() - *neutral) / 3 : 0);
  return Band{*neutral - difference, *neutral + difference};
}

Band Expectation::reproduced() const {
  if (has_only_a_direction()) {
    const Band none = no_effect().value_or(claimed);
    return direction() > 0 ? Band{none.high, std::max(none.high, claimed.high)}
                           : Band{std::min(none.low, claimed.low), none.low};
  }
  if (!is_figure) return claimed;
  // The tolerance of a small effect must not reach to no effect.
  const double usual = neutral && direction() == 0
                           ? least_factor
                           : std::min(usual_tolerance, third_of_the_effect(*this).value_or(usual_tolerance));
  const double factor = tolerance ? 1 + *tolerance : usual;
  return {std::min(claimed.low / factor, claimed.low * factor),
          std::max(claimed.high / factor, claimed.high * factor)};
}

bool Expectation::is_too_small_to_test() const {
  const std::optional<Band> none = no_effect();
  return is_figure && direction() != 0 && none && none->low < claimed.low && claimed.high < none->high;
}

Verdict verdict_of(const Expectation& expected, const Estimate& measured) {
  if (!measured.bounded) return Verdict::Inconclusive;
  const std::optional<Band> none = expected.no_effect();
  if (none && expected.direction() != 0) return verdict_on_an_effect(expected, *none, measured);
  const Band reproduced = expected.reproduced();
  if (reproduced.holds(measured)) return Verdict::Reproduced;
  if (!reproduced.excludes(measured)) return Verdict::Inconclusive;
  // The paper says that there is no effect, so only an effect of interest contradicts it.
  if (none) return none->excludes(measured) ? Verdict::Reversed : Verdict::Inconclusive;
  if (std::isinf(reproduced.low) || std::isinf(reproduced.high)) return Verdict::Reversed;
  return measured.low > reproduced.high ? Verdict::Larger : Verdict::Smaller;
}

}  // namespace reprise
