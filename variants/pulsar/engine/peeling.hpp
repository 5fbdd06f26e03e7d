// From the search's findings to the list that a user gets.
#pragma once

#include <functional>

#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// Refining a candidate costs a few passes over the data, and a longer list is mostly interference or noise.
constexpr std::size_t most_refined = 100;

/// Runs the pipeline on some backend.
using RunSearch = std::function<PulsarSearch::Output(const PulsarSearch::Input&)>;
/// Is shown each refined finding, with data from which the brighter pulsars may have been taken, but not this
/// one.
using FindingObserver = std::function<void(const PulsarSearch::Input&, const Finding&)>;

/// Cleans the observation in place, searches it, and refines the first `most_refined` findings. The counts of
/// cells are those of the first search.
///
/// The skirts of a bright, slow pulsar's harmonics cover much of the spectrum, where they raise the noise and
/// hide fainter pulsars. So such a pulsar is subtracted from the observation, which is then searched again.
/// The findings are in the order of those searches, and within each the highest sigma is first.
PulsarSearch::Output list_pulsars(PulsarSearch::Input& input, const RunSearch& run,
                                  const FindingObserver& observe = {});

}  // namespace reprise::pulsar
