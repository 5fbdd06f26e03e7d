// Takes interference out of an observation before it is dedispersed.
#pragma once

#include "datasets/observation.hpp"
#include "variants/pulsar/model/cleaning.hpp"

namespace reprise::pulsar {

/// Masks gaps, bad channels, bad stretches of a channel and broadband bursts, and gives the channels equal
/// noise. A masked stretch is bridged by the level on either side of it. Clean data are left as they are.
/// `steps` hold the samples, and only the shape of `observation` is read. It may not be a spectrum, and the
/// listed channels must exist. Throws InputError if no channel, or hardly any time, is left.
CleaningReport clean(CleaningSteps& steps, const Observation& observation, const CleaningSettings& settings);

/// Does the same in place, on the CPU.
CleaningReport clean(Observation& observation, const CleaningSettings& settings);

}  // namespace reprise::pulsar
