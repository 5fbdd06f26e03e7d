// Decides whether one run of a case is slower than another. docs/comparing.md gives the reasons for the
// method, and its measured error rates.
#pragma once

#include "harness/results/case.hpp"

namespace reprise {

/// How far a machine's times may move from one run to the next.
class TimingNoise {
 public:
  explicit TimingNoise(const std::vector<Case>& cases);

  /// The margin for one case, as the logarithm of a factor. A single sample has none.
  [[nodiscard]] std::optional<double> of(const Case& passed) const;
  /// Names the processors whose times scatter widely: "CPU", "GPU", both or neither.
  [[nodiscard]] std::vector<std::string> noisy_processors() const;

 private:
  double on_cpu_ = 0;
  double on_gpu_ = 0;
};

/// The second case's total time divided by the first's.
Estimate time_ratio(const Case& first, const TimingNoise& first_noise, const Case& second,
                    const TimingNoise& second_noise);

enum class SpeedVerdict : char { Faster, Slower, Undecided };

std::string to_string(SpeedVerdict verdict);
SpeedVerdict verdict_on(const Estimate& ratio);

}  // namespace reprise
