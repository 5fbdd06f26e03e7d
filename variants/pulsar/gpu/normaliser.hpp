#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

/// Scales a batch of spectra on the GPU so that noise has a mean power of 1.
class Normaliser {
 public:
  Normaliser(const SearchPlan& plan, int batch, const cuda::Stream& stream);

  void normalise(Amplitude* spectra, int count) const;
  /// PRESTO's second step, if the plan has it, with the medians of the last normalise().
  void scale_blocks(float* planes, int count) const;
  /// Waits for the stream.
  [[nodiscard]] std::vector<float> middle_medians(int count) const;

 private:
  const SearchPlan& plan_;
  const cuda::Stream& stream_;
  cuda::Buffer<Bins> runs_;
  cuda::Buffer<Bins> block_windows_;
  cuda::Buffer<Bins> block_bins_;
  cuda::Buffer<Bins> ignored_;
  cuda::Buffer<float> run_medians_;
  cuda::Buffer<float> logs_;
  cuda::Buffer<float> levels_;
  cuda::Buffer<float> block_medians_;
};

}  // namespace reprise::pulsar
