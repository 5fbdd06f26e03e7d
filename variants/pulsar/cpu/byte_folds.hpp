#pragma once

#include <array>
#include <span>

#include "datasets/observation.hpp"

namespace reprise::pulsar {

/// A channel's sum in each bin of phase. A byte numbers the bins.
using PhaseSums = std::array<double, 256>;

/// Folds each channel of a window of bytes, with all threads. `bin_of[t]` is the bin of a channel's sample at
/// t plus its delay, and its first samples follow its last. `delays` and `sums` have an element for each
/// channel of the observation, and the sums are added to.
void fold_byte_channels(const ChannelWindow& window, std::span<const int> delays,
                        std::span<const std::uint8_t> bin_of, std::span<PhaseSums> sums);

}  // namespace reprise::pulsar
