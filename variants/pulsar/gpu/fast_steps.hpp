#pragma once

#include "variants/pulsar/gpu/steps.hpp"

namespace reprise::pulsar {

void add_packed_channels(const Dedispersion& job, cudaStream_t stream);
void correlate_folded(const Correlation& job, cudaStream_t stream);

class FastGpuSteps : public GpuSteps {
 public:
  explicit FastGpuSteps(const PulsarSearch::Input& input)
      : GpuSteps(input), sums_(input.plan.sums.for_series(batch())) {}

 private:
  void add_byte_channels(const Dedispersion& job) override { add_packed_channels(job, stream); }
  void correlate(const Correlation& job) override { correlate_folded(job, stream); }
  void queue_sums(const SumJob& job) override { sums_.queue(job); }

  ScreenedSums sums_;
};

}  // namespace reprise::pulsar
