#pragma once

#include "datasets/observation.hpp"
#include "harness/cuda/stream.hpp"
#include "variants/pulsar/model/cleaning.hpp"

namespace reprise::pulsar {

/// An observation's samples on the GPU. Each channel starts at a multiple of 16 bytes, and may be read and
/// written up to the next multiple of 16 samples.
struct DeviceChannels {
  void* first;
  std::size_t pitch;  ///< In samples.
  int count;
  int samples;

  template <class T>
  [[nodiscard]] REPRISE_HOST_DEVICE T* row(int number) const {
    return static_cast<T*>(first) + number * pitch;
  }
};

/// The cleaning's passes on the GPU. They change `channels`, which hold the samples of `observation`.
class GpuCleaningSteps final : public CleaningSteps {
 public:
  GpuCleaningSteps(const Observation& observation, DeviceChannels channels, const cuda::Stream& stream);

  ChannelSurvey survey(const std::vector<char>& skipped) override;
  std::span<const float> sum_channels(const std::vector<float>& weights) override;
  std::vector<float> channel(int number) override;
  void bridge(const Stretches& stretches) override;
  void rescale(const std::vector<Scaling>& scalings) override;

 private:
  DeviceChannels channels_;
  bool has_bytes_;
  bool is_series_;
  const cuda::Stream& stream_;
  Blocks blocks_;
  cuda::Mirror<float> powers_;  ///< The next four have the same number of elements.
  cuda::Buffer<BlockStatistics> of_blocks_;
  cuda::Buffer<int> measured_;
  cuda::Buffer<float> means_;
  cuda::Buffer<float> values_;
  cuda::Buffer<char> skipped_;
  cuda::Buffer<ChannelStatistics> of_channels_;
  cuda::Buffer<float> weights_;
  HostArray<float> sum_;
  cuda::Pin pinned_sum_{sum_};
  cuda::Buffer<float> sum_on_gpu_;  ///< A series needs none.
  cuda::Buffer<Bins> stretches_;
  cuda::Buffer<Bins> stretches_of_channel_;
  cuda::Buffer<Scaling> scalings_;
};

}  // namespace reprise::pulsar
