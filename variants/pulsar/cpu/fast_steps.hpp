#pragma once

#include "variants/pulsar/cpu/long_transform.hpp"
#include "variants/pulsar/cpu/search_steps.hpp"
#include "variants/pulsar/cpu/sums.hpp"

namespace reprise::pulsar {

/// Gives exactly what sum_delayed_channels() does, and is faster for bytes.
void sum_delayed_channels_quickly(const ChannelWindow& window, const std::vector<double>& per_dm, double dm,
                                  Bins times, float* series);

class FastCpuSteps : public CpuSearchSteps {
 public:
  explicit FastCpuSteps(const PulsarSearch::Input& input);

  void transform(int count) override;

 private:
  void add_channels(const ChannelWindow& window, double dm, Bins times, float* series) const override;
  [[nodiscard]] float median_power(std::span<const Amplitude> window) const override;
  void flatten(const Ramp& ramp, Amplitude* spectrum) const override;
  void correlate(const Amplitude* spectrum, Bins bins, float* plane) const override;
  Candidates find_candidates(const SumPlan& sums, const float* planes) override {
    return sums_.candidates(sums, planes);
  }

  std::optional<LongTransform> long_fft_;
  FastSums sums_;
};

}  // namespace reprise::pulsar
