// Narrow-band interference: the channels, and the stretches of a channel, that are unlike their neighbours.
#pragma once

#include <span>
#include <vector>

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

struct ChannelStatistics {
  double mean = 0;      ///< This and the variance are medians over the channel's blocks.
  double variance = 0;  ///< It is 0 for a channel that is constant.
  double drift = 0;     ///< How far the running level strays from the mean.
  double colour = 0;    ///< The variance of sums of 16 samples, over what white noise would give.
  double skew =
      0;  ///< Of those sums, in units of what noise gives. Pulses make it positive, and a tone does not.
  /// For each block, its mean square about the running level, over the median of those. It is 0 for a
  /// constant block, and 1 for one that is masked already.
  std::vector<float> powers;
};

/// T is std::uint8_t or float. Blocks that are constant, or are a quarter masked, are not measured.
template <class T>
ChannelStatistics measure_channel(std::span<const T> samples, const std::vector<Bins>& masked);

struct ChannelVerdict {
  bool is_bad = false;
  std::vector<Bins> bad_stretches;  ///< In order, and in samples.
};

std::vector<ChannelVerdict> judge_channels(const std::vector<ChannelStatistics>& channels, int samples);

}  // namespace reprise::pulsar
