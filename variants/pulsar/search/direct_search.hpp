// Parts of a search done straight from the observation, for checking `serial`.
#pragma once

#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// The level of noise in the middle run of the trial at `dm`, by a direct transform.
double direct_level(const Observation& observation, const SearchPlan& plan, double dm);

/// The largest sum of harmonics in evenly spaced trials, as a multiple of its threshold. It errs low.
double strongest_signal(const Observation& observation, const SearchPlan& plan);

}  // namespace reprise::pulsar
