// Neighbouring trial DMs delay a channel by nearly the same amount, so they can share one window of its
// samples.
#pragma once

#include <span>

#include "variants/pulsar/model/dispersion.hpp"

namespace reprise::pulsar {

/// A window of one channel's bytes, for a tile of times. It is held four times, each copy starting a byte
/// later, so that four samples at any delay are one aligned word.
struct DelayWindow {
  static constexpr int most_trials = 32;
  static constexpr int tile_words = 256;
  static constexpr int widest_spread = 1020;  ///< Of the trials' delays, in samples.
  static constexpr int copy_words = tile_words + (widest_spread + 3) / 4 + 1;
  static constexpr int words = 4 * copy_words;

  /// From the least delay of the trials.
  REPRISE_HOST_DEVICE explicit DelayWindow(int least_delay) : first_word(least_delay / 4) {}

  /// The word of the window that holds the tile's first four samples at this delay.
  [[nodiscard]] REPRISE_HOST_DEVICE int offset(int delay) const {
    return delay % 4 * copy_words + delay / 4 - first_word;
  }
  /// How many words of each copy the trials read.
  [[nodiscard]] REPRISE_HOST_DEVICE int used_words(int greatest_delay) const {
    return tile_words + greatest_delay / 4 - first_word;
  }

  int first_word;  ///< Of the channel, counted from the tile's start.
};

/// How many of these trials, taken in order, can share each window. The groups are of nearly equal size.
inline int trials_in_window(std::span<const double> dms, double greatest_per_dm) {
  const int count = static_cast<int>(dms.size());
  int size = DelayWindow::most_trials;
  // Two more allow for the rounding of both delays.
  for (int first = 0; first < count; ++first) {
    while (size > 1 && (dms[std::min(first + size, count) - 1] - dms[first]) * greatest_per_dm + 2 >
                           DelayWindow::widest_spread)
      --size;
  }
  return pieces(count, pieces(count, size));
}

}  // namespace reprise::pulsar
