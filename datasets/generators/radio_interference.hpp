// Interference of the kinds that radio telescopes pick up.
#pragma once

#include <cstdint>

#include "datasets/observation.hpp"

namespace reprise {

/// Spoils an observation that make_observation() has made. It gets `events` broadband bursts, and as many
/// dropouts. A filterbank also gets as many loud stretches of one channel, and a gain that falls to half
/// across its band. If it has eight channels or more, channel 2 is dead and channel 5 has a tone. With no
/// events, nothing changes.
void add_interference(Observation& observation, int events, std::uint64_t seed);

}  // namespace reprise
