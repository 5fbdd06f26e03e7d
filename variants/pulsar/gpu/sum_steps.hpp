#pragma once

#include <array>

#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/model/sum_job.hpp"

namespace reprise::pulsar {

/// The memory and the transfers of a harmonic sum on one stream. A derived class supplies the kernels.
class GpuSumSteps : public SumSteps {
 public:
  GpuSumSteps(const HarmonicSums::Input& given, HarmonicSums::Output& wanted);

  StageClock& clock(Stages& /*stages*/) override { return stream; }
  void upload(Stages& stages) override;
  Candidates find_candidates(Stages& stages) override;
  void find_best() override;
  void download_best(Stages& stages) override;

 protected:
  /// Returns the powers in the order that sum() wants.
  virtual const float* arrange(const float* powers, Stages& /*stages*/) { return powers; }
  virtual void sum(const SumJob& job) = 0;
  /// Runs on the host once the GPU's work is queued, and before the host waits for it.
  virtual void meanwhile(Stages& /*stages*/) {}

  const HarmonicSums::Input& input;
  HarmonicSums::Output& output;
  int series;  ///< The GPU sums only this many of the first series. At first that is all of them.
  cuda::Stream stream;

 private:
  [[nodiscard]] SumPlan own_plan() const { return input.plan.for_series(series); }

  std::array<cuda::Pin, 3> pins_;
  cuda::Buffer<float> powers_;
  cuda::Buffer<float> sums_;
  cuda::Buffer<std::uint8_t> harmonics_;
  CandidateList list_;
  const float* arranged_ = nullptr;
};

}  // namespace reprise::pulsar
