#pragma once

#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/model/sum_job.hpp"

namespace reprise::pulsar {

/// `Sums` is one of the classes in sums.hpp.
template <class Sums>
class CpuSumSteps final : public SumSteps {
 public:
  CpuSumSteps(const HarmonicSums::Input& input, HarmonicSums::Output& output, Sums sums)
      : input_(input), output_(output), sums_(std::move(sums)) {}

  Candidates find_candidates(Stages& stages) override {
    const auto scope = stages.scope("sum");
    return sums_.candidates(input_.plan, input_.powers.data());
  }
  void find_best() override { sums_.best(input_.plan, input_.powers.data(), output_.best()); }

 private:
  const HarmonicSums::Input& input_;
  HarmonicSums::Output& output_;
  Sums sums_;
};

}  // namespace reprise::pulsar
