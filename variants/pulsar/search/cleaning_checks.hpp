// The checks of a search's cleaning.
#pragma once

#include "harness/checks.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// The masks must be the reference's, and the channels' scalings too, but for rounding.
Checks compare_cleanings(const CleaningReport& reference, const CleaningReport& report);

/// Counts the samples of `cleaned` that are in none of the report's masks, and yet are not those of `given`
/// with the report's scalings.
Check count_unreported_changes(const Observation& given, const Observation& cleaned,
                               const CleaningReport& report);

}  // namespace reprise::pulsar
