// What a user asks of the cleaning, what it reports, and the passes over the samples that it needs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "variants/pulsar/model/channel_statistics.hpp"
#include "variants/pulsar/model/repairs.hpp"

namespace reprise::pulsar {

struct CleaningSettings {
  bool is_automatic = true;           ///< Otherwise only the listed channels are masked.
  std::vector<Bins> masked_channels;  ///< Counted from 0, in the order of the file.

  [[nodiscard]] bool has_work() const { return is_automatic || !masked_channels.empty(); }
};

struct Mask {
  static constexpr int every_channel = -1;

  int channel = 0;
  Bins samples;
};

struct CleaningReport {
  std::vector<Mask> masks;
  std::vector<Scaling> scalings;  ///< One for each channel, if they were levelled.

  double masked_share = 0;           ///< Of all samples, for any reason.
  std::vector<int> masked_channels;  ///< Those that are masked for the whole time.
  int masked_blocks = 0;             ///< Stretches of one channel.
  int bursts = 0;                    ///< Stretches of all channels: bursts, dropouts and gaps.
  int pulses_kept = 0;               ///< Bursts that repeat with a period, and so may be a pulsar's.

  /// Empty if nothing was changed or found.
  [[nodiscard]] std::string describe() const;
};

/// The stretches to bridge. Each channel's are in order and apart, and channels may share theirs.
struct Stretches {
  std::vector<Bins> all;
  std::vector<Bins> of_channel;  ///< Each channel's range in `all`.
};

struct ChannelSurvey {
  std::vector<ChannelStatistics> channels;
  Blocks blocks;
  std::span<const float> powers;  ///< See summarise_channel(). They last until the next survey.

  [[nodiscard]] std::span<const float> powers_of(int channel) const {
    return powers.subspan(static_cast<std::size_t>(channel) * blocks.count, blocks.count);
  }
};

/// Every pass over an observation's samples, on the processor that holds them. The decisions between the
/// passes take far less data, and are made on the host. Each pass sees the changes of those before it.
class CleaningSteps {
 public:
  CleaningSteps() = default;
  CleaningSteps(const CleaningSteps&) = delete;
  CleaningSteps& operator=(const CleaningSteps&) = delete;
  virtual ~CleaningSteps() = default;

  /// `skipped` is 1 for each block that is not to be measured.
  virtual ChannelSurvey survey(const std::vector<char>& skipped) = 0;
  /// The weighted sum at each time, or the samples themselves if they are a series. It lasts until the next
  /// call of a step.
  virtual std::span<const float> sum_channels(const std::vector<float>& weights) = 0;
  virtual std::vector<float> channel(int number) = 0;
  virtual void bridge(const Stretches& stretches) = 0;
  /// There is one scaling for each channel.
  virtual void rescale(const std::vector<Scaling>& scalings) = 0;
};

}  // namespace reprise::pulsar
