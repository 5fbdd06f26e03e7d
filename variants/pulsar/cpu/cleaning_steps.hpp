#pragma once

#include "datasets/observation.hpp"
#include "variants/pulsar/model/cleaning.hpp"

namespace reprise::pulsar {

/// The cleaning's passes on the CPU.
class CpuCleaningSteps final : public CleaningSteps {
 public:
  /// `editable` is `observation` again, if its samples may be changed. If it is null, the first change is
  /// made in a copy, and the samples must be in memory.
  CpuCleaningSteps(const Observation& observation, Observation* editable, bool parallel);

  /// The samples with the changes so far.
  [[nodiscard]] const Observation& current() const { return is_copied_ ? copy_ : original_; }
  /// Forgets the changes that were made in a copy.
  void start_afresh() { is_copied_ = false; }

  ChannelSurvey survey(const std::vector<char>& skipped) override;
  std::span<const float> sum_channels(const std::vector<float>& weights) override;
  std::vector<float> channel(int number) override;
  void bridge(const Stretches& stretches) override;
  void rescale(const std::vector<Scaling>& scalings) override;

 private:
  Observation& to_change();

  const Observation& original_;
  Observation* editable_;
  bool parallel_;
  Observation copy_;
  bool is_copied_ = false;
  HostArray<float> powers_;
  HostArray<float> sum_;
};

}  // namespace reprise::pulsar
