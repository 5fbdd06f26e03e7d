// Takes interference out of an observation before it is dedispersed.
#pragma once

#include <string>
#include <vector>

#include "datasets/observation.hpp"
#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

struct CleaningSettings {
  bool is_automatic = true;           ///< Otherwise only the listed channels are masked.
  std::vector<Bins> masked_channels;  ///< Counted from 0, in the order of the file.
};

struct CleaningReport {
  double masked_share = 0;           ///< Of all samples, for any reason.
  std::vector<int> masked_channels;  ///< Those that are masked for the whole time.
  int masked_blocks = 0;             ///< Stretches of one channel.
  int bursts = 0;                    ///< Stretches of all channels: bursts, dropouts and gaps.
  int pulses_kept = 0;               ///< Bursts that repeat with a period, and so may be a pulsar's.
  bool levelled = false;

  /// Empty if nothing was changed or found.
  [[nodiscard]] std::string describe() const;
};

/// Masks gaps, bad channels, bad stretches of a channel and broadband bursts, and gives the channels equal
/// noise. A masked stretch is bridged by the level on either side of it. Clean data and spectra are left as
/// they are. Throws InputError if a listed channel does not exist, or if no channel is left.
CleaningReport clean(Observation& observation, const CleaningSettings& settings);

}  // namespace reprise::pulsar
