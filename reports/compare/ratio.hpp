// Decides whether one run of a case, or of one of its stages, is slower than another. docs/regressions.md
// gives the reasons for the method, and its measured error rates.
#pragma once

#include "harness/results/case.hpp"

namespace reprise {

/// A median time, and how far another run of the same program may move it.
struct NoisyTime {
  double seconds = 0;
  /// The logarithm of a factor. A single sample has none, and neither has a stage that some runs lack.
  std::optional<double> margin;
  double least_margin = 0;  ///< What remains of it however many runs agree.
};

/// How far a machine's times may move from one run to the next.
class TimingNoise {
 public:
  explicit TimingNoise(const std::vector<Case>& cases);

  /// `timing` is the total of `passed`, or one of its stages.
  [[nodiscard]] NoisyTime of(const Case& passed, const Timing& timing) const;
  /// Names the processors whose times scatter widely: "CPU", "GPU", both or neither.
  [[nodiscard]] std::vector<std::string> noisy_processors() const;

 private:
  double on_cpu_ = 0;
  double on_gpu_ = 0;
};

/// A single sample is trusted as far as a verdict on a claim trusts it, which is to within a factor of 1.25.
constexpr double margin_of_one_sample = 0.22;

/// The inverse of a sustained run's rate, which must be above 0. Its margin comes from the slices of the run,
/// and from its length.
NoisyTime time_for_each_job(const SustainedRun& run);

/// The second time divided by the first. Both must be above 0.
Estimate time_ratio(const NoisyTime& first, const NoisyTime& second);

enum class SpeedVerdict : char { Faster, Slower, Same, Undecided };

/// Two times are the same if the interval of their ratio holds 1, and lies within this factor of it.
constexpr double same_within = 1.1;

std::string to_string(SpeedVerdict verdict);
SpeedVerdict verdict_on(const Estimate& ratio);
constexpr bool is_change(SpeedVerdict verdict) {
  return verdict == SpeedVerdict::Faster || verdict == SpeedVerdict::Slower;
}

}  // namespace reprise
