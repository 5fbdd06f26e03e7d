// Whether one run of a case is slower than another. docs/comparing.md gives the reasons and the measured
// errors.
#pragma once

#include "harness/results/case.hpp"
#include "reports/expression.hpp"

namespace reprise {

/// How far a machine's times may move from one run to the next, as logarithms of a factor.
class Unsteadiness {
 public:
  explicit Unsteadiness(const std::vector<Case>& cases);

  /// Empty for a single sample.
  [[nodiscard]] std::optional<double> of(const Case& passed) const;
  /// Which cases scatter widely: "CPU", "GPU", both or neither.
  [[nodiscard]] std::vector<std::string> notable() const;

 private:
  double on_cpu_ = 0;
  double on_gpu_ = 0;
};

/// Whether a case passed, with times above 0.
bool is_timed(const Case& one);

/// The second's total time over the first's.
Estimate time_ratio(const Case& first, const Unsteadiness& first_noise, const Case& second,
                    const Unsteadiness& second_noise);

/// "faster", "slower" or "undecided".
std::string verdict_on(const Estimate& ratio);

}  // namespace reprise
