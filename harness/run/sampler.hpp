#pragma once

#include <functional>

namespace reprise {

struct SamplingRule {
  int at_least = 1;
  int at_most = 1;
  double budget_s = 0;  ///< Once `at_least` samples are taken, sampling stops at this wall-clock time.
};

/// Has Google Benchmark repeat `sample`, which returns its own time in seconds, until the median's interval
/// is within 1% or the rule's limits are reached. An exception from `sample` ends the sampling and is passed
/// on.
void take_samples(const SamplingRule& rule, const std::function<double()>& sample);

}  // namespace reprise
