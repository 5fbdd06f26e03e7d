#include "variants/pulsar/model/cleaning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace reprise::pulsar {

std::string CleaningReport::describe() const {
  std::vector<std::string> parts;
  if (masked_share > 0) {
    parts.push_back(
        fmt::format("{:.3g}% of the data is masked (whole channels: {}; stretches of one channel: {}; "
                    "bursts, dropouts and gaps: {})",
                    100 * masked_share, masked_channels.size(), masked_blocks, bursts));
  }
  if (!scalings.empty()) parts.emplace_back("the channels are levelled to equal noise");
  if (pulses_kept > 0)
    parts.push_back(
        fmt::format("{} bursts are kept, as there are periodic pulses of their height", pulses_kept));
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace reprise::pulsar
