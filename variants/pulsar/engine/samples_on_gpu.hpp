// What a search does with samples that lie on a GPU, before and after its trials.
#pragma once

#include <span>

#include "variants/pulsar/model/search_job.hpp"
#include "variants/pulsar/passes/samples.hpp"

namespace reprise::pulsar {

/// In whole samples. A series counts as one channel.
std::vector<int> channel_delays(const SearchPlan& plan, double dm);

ChannelsOnGpu channels_on_gpu(const Observation& observation);

/// What centre() does on the host.
void centre_on_gpu(const Workspace& gpu, Observation& observation, const std::string& source);

/// Each channel's sums, for these levels.
std::vector<SampleSums> sum_channels(const Workspace& gpu, const ChannelsOnGpu& channels,
                                     const std::vector<ChannelLevels>& levels);

/// Folds channels by the phase of each time.
class GpuFolder {
 public:
  /// `bin_of` has the bin of each time from `first_time` on. SumPhaseBin says what `wraps` means.
  template <class Bin>
  GpuFolder(const PulsarSearch::Input& input, const std::vector<int>& delays, std::span<const Bin> bin_of,
            int first_time, int bins, bool wraps);

  /// The bins of one channel after another.
  [[nodiscard]] std::vector<PhaseBin> fold(int first_channel, int count) const;

 private:
  const Workspace& gpu_;
  int bins_;
  std::shared_ptr<const int> delays_;
  std::shared_ptr<const int> times_;
  std::shared_ptr<const int> starts_;
  SumPhaseBin rule_{};
};

}  // namespace reprise::pulsar
