// The noise of a channel, measured block by block. team.hpp explains `Team`.
#pragma once

#include <array>

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

/// Sums of this many samples show what single samples hide: tones, and faint pulses.
constexpr int group_length = 16;

/// How a channel is cut into blocks. The samples that are left over belong to the last, but are not measured.
struct Blocks {
  Blocks() = default;
  explicit Blocks(int channel_length)
      : samples(channel_length),
        length(std::clamp(samples / 1024 / group_length * group_length, 256, 4096)),
        count(samples / length) {}

  [[nodiscard]] constexpr Bins at(int block) const {
    return {block * length, block + 1 == count ? samples : (block + 1) * length};
  }
  [[nodiscard]] constexpr int groups() const { return length / group_length; }

  int samples = 0;
  int length = 0;
  int count = 0;
};

struct BlockStatistics {
  float mean = 0;
  float variance = 0;   ///< It is 0 for a constant block.
  float of_groups = 0;  ///< The variance that the groups' sums imply, if the noise is white.
  float skew = 0;       ///< Of those sums.
};

/// `group_at(k)` gives the block's group number k, as anything that has operator[].
template <class Team, class GroupAt>
REPRISE_HOST_DEVICE BlockStatistics measure_block(Team team, int groups, GroupAt group_at) {
  constexpr int lanes = 4;  // The order of the additions is fixed, and suits a CPU's vectors.
  const auto origin = static_cast<float>(group_at(0)[0]);
  double squares = 0;
  std::array<double, 3> moments{};  // Of the groups' means.
  for (int k = team.rank(); k < groups; k += team.size()) {
    const auto group = group_at(k);
    std::array<float, group_length> values;  // NOLINT(*-member-init): the loop fills it.
    for (int j = 0; j < group_length; ++j) values[j] = static_cast<float>(group[j]) - origin;
    std::array<float, lanes> parts{};
    std::array<float, lanes> squared{};
    for (int first = 0; first < group_length; first += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        parts[lane] += values[first + lane];
        squared[lane] += values[first + lane] * values[first + lane];
      }
    }
    squares += (squared[0] + squared[2]) + (squared[1] + squared[3]);
    const double mean = ((parts[0] + parts[2]) + (parts[1] + parts[3])) / group_length;
    moments = {moments[0] + mean, moments[1] + mean * mean, moments[2] + mean * mean * mean};
  }
  squares = team.sum(squares);
  if (squares == 0) return {};
  for (double& moment : moments) moment = team.sum(moment) / groups;
  const double mean = moments[0];
  const double spread = std::max(moments[1] - mean * mean, 1e-30);
  const double skew = (moments[2] - 3 * mean * spread - mean * mean * mean) / (spread * std::sqrt(spread));
  return {static_cast<float>(origin + mean),
          static_cast<float>(squares / (groups * group_length) - mean * mean),
          static_cast<float>(group_length * spread), static_cast<float>(std::min(std::max(skew, -4.0), 4.0))};
}

struct ChannelStatistics {
  double mean = 0;      ///< This and the variance are medians over the channel's blocks.
  double variance = 0;  ///< It is 0 for a channel that is constant.
  double drift = 0;     ///< How far the running level strays from the mean.
  double colour = 0;    ///< The variance of the groups' sums, over what white noise would give.
  /// Of those sums, in units of what noise gives. Pulses make it positive, and a tone does not.
  double skew = 0;
  double scatter = 0;  ///< The deviation of the blocks' powers, from their median distance.
};

/// One channel's arrays, each with an element for each block.
struct ChannelArrays {
  const BlockStatistics* blocks;
  const char* skipped;
  int* measured;  ///< This and the next two are room to work in.
  float* means;
  float* values;
  float* powers;
};

/// The upper of the two middle values, without moving any. It suits a few dozen values at most.
REPRISE_HOST_DEVICE inline float median_of_few(const float* values, int count) {
  float median = -INFINITY;
  for (int k = 0; k < count; ++k) {
    int lower = 0;
    for (int j = 0; j < count; ++j) lower += values[j] < values[k] ? 1 : 0;
    median = lower <= count / 2 ? std::max(median, values[k]) : median;
  }
  return median;
}

/// Also writes each block's power: its mean square about the running level, over the median of those. That is
/// 0 for a constant block, and 1 for one that is skipped.
template <class Team>
REPRISE_HOST_DEVICE ChannelStatistics summarise_channel(Team team, Blocks blocks, ChannelArrays channel) {
  int count = 0;
  for (int block = 0; team.rank() == 0 && block < blocks.count; ++block) {
    const bool is_skipped = channel.skipped[block] != 0;
    channel.powers[block] = is_skipped ? 1 : 0;
    if (!is_skipped && channel.blocks[block].variance > 0) channel.measured[count++] = block;
  }
  team.sync();
  count = static_cast<int>(team.sum(count));
  if (count == 0) return {};
  const auto median = [&](float* room, auto value_of) {
    for (int k = team.rank(); k < count; k += team.size())
      room[k] = value_of(k, channel.blocks[channel.measured[k]]);
    team.sync();
    return team.median(room, count);
  };

  ChannelStatistics statistics;
  double skews = 0;
  statistics.mean = median(channel.means, [&](int /*k*/, BlockStatistics block) {
    skews += block.skew;
    return block.mean;
  });
  statistics.skew = team.sum(skews) / std::sqrt(6.0 * count / blocks.groups());
  statistics.variance =
      median(channel.values, [](int /*k*/, BlockStatistics block) { return block.variance; });
  const float of_groups =
      median(channel.values, [](int /*k*/, BlockStatistics block) { return block.of_groups; });
  statistics.colour = std::max(of_groups / statistics.variance, 1e-6);

  constexpr int level_reach = 8;
  float drift = 0;
  const float typical = median(channel.values, [&](int k, BlockStatistics block) {
    const int first = std::max(k - level_reach, 0);
    const float level = median_of_few(channel.means + first, std::min(k + level_reach + 1, count) - first);
    drift = std::max(drift, std::abs(level - static_cast<float>(statistics.mean)));
    return block.variance + (block.mean - level) * (block.mean - level);
  });
  statistics.drift = team.max(drift);
  statistics.scatter = 1.48F * median(channel.values, [&](int k, BlockStatistics /*block*/) {
                         const float power = channel.powers[channel.measured[k]] =
                             channel.values[k] / typical;
                         return std::abs(power - 1);
                       });
  return statistics;
}

}  // namespace reprise::pulsar
