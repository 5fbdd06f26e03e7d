// Which cells are tested, against what, and how many of them noise alone gets past.
#pragma once

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

struct DetectionSpec {
  Algorithm algorithm = Algorithm::Presto;
  Shape shape;
  int harmonics = 16;
  int columns_per_bin = 1;
  Columns range;  ///< The columns in which the highest harmonic may lie.
  /// PRESTO takes equation 1 to have one independent trial for every H bins. This counts every cell instead.
  bool cells_are_trials = false;
};

class Detection {
 public:
  Detection() = default;
  /// Throws InputError if equation 1 is asked for harmonics that are no power of two.
  explicit Detection(const DetectionSpec& spec);

  /// A plan that has each stage's threshold at `sigma`.
  [[nodiscard]] SumPlan plan(double sigma) const;

  /// The logarithm of the chance that noise reaches this sum in the trials of one series, and that as a
  /// sigma.
  [[nodiscard]] double log_chance(int harmonics, double sum) const;
  [[nodiscard]] double sigma(int harmonics, double sum) const;

  /// The mean number of candidates at `sigma` or above in one series of noise.
  [[nodiscard]] double false_alarms(double sigma) const;
  /// The inverse of false_alarms(), but never negative.
  [[nodiscard]] double sigma_for(double false_alarms) const;

 private:
  SumPlan plan_;
  std::array<double, most_stages> trials_{};
  double cells_per_trial_ = 0;  ///< Added over the stages.
};

}  // namespace reprise::pulsar
