#pragma once

#include <functional>

#include "harness/run/task.hpp"

namespace reprise {

/// A first run that takes this long is a sample and not a warm-up.
constexpr double slow_run_s = 1;

struct SamplingRule {
  int at_least = 1;
  int at_most = 1;
  double budget_s = 0;  ///< Once `at_least` samples are taken, sampling stops at this wall-clock time.
};

/// How many more samples a process takes, after it has `taken` some. `warms_up` says that even a slow first
/// run is slower than the rest.
SamplingRule sampling_rule(const TimedSampling& sampling, double first_run_s, int taken, bool warms_up);

/// Has Google Benchmark repeat `sample`, which returns its own time in seconds, until the median's interval
/// is within 1% or the rule's limits are reached. An exception from `sample` ends the sampling and is passed
/// on.
void take_samples(const SamplingRule& rule, const std::function<double()>& sample);

}  // namespace reprise
