#pragma once

#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

template <class Workload, class Sums>
class OnCpu : public Variant<Workload> {
 public:
  void run(const SumProblem::Input& input, SumProblem::Output& output, Stages& stages) override {
    const auto scope = stages.scope("sum");
    if (input.best) {
      sums_.best(input.plan, input.powers.data(), output.best());
    } else {
      output.candidates = sums_.candidates(input.plan, input.powers.data());
    }
  }

 protected:
  explicit OnCpu(Sums sums) : sums_(std::move(sums)) {}

 private:
  Sums sums_;
};

template <class Workload, bool Parallel>
struct PlainOnCpu : OnCpu<Workload, PlainSums> {
  explicit PlainOnCpu(const Setup<Workload>& /*setup*/) : OnCpu<Workload, PlainSums>(PlainSums(Parallel)) {}
};

template <class Workload>
struct FastOnCpu : OnCpu<Workload, FastSums> {
  explicit FastOnCpu(const Setup<Workload>& setup) : OnCpu<Workload, FastSums>(FastSums(setup.input.plan)) {}
};

}  // namespace reprise::pulsar
