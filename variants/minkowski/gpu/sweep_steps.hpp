#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/minkowski/model/job.hpp"
#include "variants/minkowski/model/sweep.hpp"

namespace reprise::minkowski {

/// Takes a sweep in each pass, on one stream.
class GpuSweepSteps final : public Steps {
 public:
  /// The most thresholds that a sweep may have on the current GPU.
  static int longest_sweep();

  GpuSweepSteps(const Minkowski::Input& input, Minkowski::Output& output, std::vector<Sweep> sweeps);

  [[nodiscard]] std::size_t passes(std::size_t /*thresholds*/) const override { return sweeps_.size(); }
  StageClock& clock(Stages& /*stages*/) override { return stream_; }
  void upload(Stages& stages) override;
  void pack(std::size_t k) override;
  void count(std::size_t k) override;
  void download(Stages& stages) override;

 private:
  const Minkowski::Input& input_;
  Minkowski::Output& output_;
  std::vector<Sweep> sweeps_;
  cuda::Stream stream_;
  cuda::Pin input_pin_;
  cuda::Buffer<std::byte> voxels_;
  cuda::Buffer<Rank> ranks_;
  std::vector<cuda::Buffer<Threshold>> thresholds_;
  cuda::Mirror<PatternChanges> found_;
};

}  // namespace reprise::minkowski
