#include "harness/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reprise {

Check ErrorTally::worst(std::string name, double limit, std::string why) const {
  return {std::move(name), worst_.error, limit, std::move(why), where()};
}

Check ErrorTally::rms(std::string name, double limit, std::string why) const {
  const double value = count_ > 0 ? std::sqrt(squares_ / static_cast<double>(count_)) : 0;
  return {std::move(name), value, limit, std::move(why), where()};
}

Check ErrorTally::unequal(std::string name, double limit, std::string why) const {
  return {std::move(name), static_cast<double>(unequal_), limit, std::move(why), where()};
}

std::string ErrorTally::where() const {
  if (unequal_ == 0) return {};
  // Nine digits tell any two floats apart, but not any two doubles.
  const int digits = fmt::format("{:.9g}", worst_.expected) == fmt::format("{:.9g}", worst_.actual) ? 17 : 9;
  return fmt::format("at (x, y) = ({}, {}) expected {:.{}g}, got {:.{}g}", worst_.index % row_length_,
                     worst_.index / row_length_, worst_.expected, digits, worst_.actual, digits);
}

std::string first_failure(const Checks& checks) {
  if (checks.empty()) return "the workload made no checks";
  const auto failed = std::ranges::find_if_not(checks, &Check::passed);
  if (failed == checks.end()) return {};
  return fmt::format("{} is {:.3g}, over the limit of {:.3g}{}{}", failed->name, failed->value, failed->limit,
                     failed->where.empty() ? "" : "; ", failed->where);
}

}  // namespace reprise
