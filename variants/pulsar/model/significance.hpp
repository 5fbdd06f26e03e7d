// How often noise reaches a sum. Probabilities are natural logarithms, as they underflow.
//
// On noise each algorithm's sum is one of independent exponentials. Equation 1's and the frequency-bin sum
// have H of rate 1, which is PRESTO's chi-squared. The largest of i powers is a sum of rates 1 to i, and that
// gives Max and Greedy their exact distributions too.
#pragma once

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

struct Moments {
  double mean = 0;
  double variance = 0;

  /// Adds an independent term that is the largest of `width` noise powers.
  void add_largest_of(int width);
};

Moments noise_moments(Algorithm algorithm, int harmonics);

/// That one sum of noise exceeds `sum`.
double log_tail(Algorithm algorithm, int harmonics, double sum);

/// The log probability that a standard normal deviate exceeds `sigma`.
double log_normal_tail(double sigma);
/// The inverse of log_normal_tail(), but never negative.
double sigma_of_tail(double log_probability);

/// The sum whose tail, times `trials`, is that of `sigma`.
double threshold_for(Algorithm algorithm, int harmonics, double sigma, double trials);

}  // namespace reprise::pulsar
