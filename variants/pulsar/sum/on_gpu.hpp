#pragma once

#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

/// Upload, sum and download, on one stream. The sum has a thread for each cell unless a variant overrides it.
template <class Workload>
class OnGpu : public Variant<Workload> {
 public:
  using Input = SumProblem::Input;
  using Output = SumProblem::Output;

  explicit OnGpu(const Setup<Workload>& setup)
      : pins_{cuda::Pin(setup.input.powers), cuda::Pin(setup.output.sums), cuda::Pin(setup.output.harmonics)},
        powers_(setup.input.powers.size()),
        sums_(setup.output.sums.size()),
        harmonics_(setup.output.harmonics.size()),
        list_(stream) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    run_on(input.plan, input, output, stages, [] {});
  }

 protected:
  /// Returns the powers as `sum` wants them.
  virtual const float* arrange(const float* powers, Stages& /*stages*/) { return powers; }
  virtual void sum(const SumJob& job) { sum_by_cell(job); }

  /// Sums the input's first series, as many as `plan` has, and calls `meanwhile` once they are queued.
  template <class Action>
  void run_on(const SumPlan& plan, const Input& input, Output& output, Stages& stages, Action meanwhile) {
    const std::size_t cells = plan.shape.cells();
    {
      const auto scope = stages.scope("upload", stream);
      stream.copy(powers_.data(), input.powers.data(), cells);
    }
    const float* const powers = arrange(powers_.data(), stages);
    if (!input.best) {
      const auto find = [&](GpuListSink sink) { sum({plan, powers, sink, stream}); };
      list_.start(find, stages);
      meanwhile();
      output.candidates = list_.finish(find, stages);
      return;
    }
    {
      const auto scope = stages.scope("sum", stream);
      sum({plan, powers, BestSink{sums_.data(), harmonics_.data()}, stream});
    }
    {
      const auto scope = stages.scope("download", stream);
      stream.copy(output.sums.data(), sums_.data(), cells);
      stream.copy(output.harmonics.data(), harmonics_.data(), cells);
    }
    meanwhile();
    stream.wait();
  }

  cuda::Stream stream;

 private:
  std::array<cuda::Pin, 3> pins_;
  cuda::Buffer<float> powers_;
  cuda::Buffer<float> sums_;
  cuda::Buffer<std::uint8_t> harmonics_;
  CandidateList list_;
};

template <class Workload>
class ScreenedOnGpu : public OnGpu<Workload> {
 public:
  explicit ScreenedOnGpu(const Setup<Workload>& setup)
      : OnGpu<Workload>(setup), screened_(setup.input.plan) {}

 private:
  void sum(const SumJob& job) override { screened_.queue(job); }

  ScreenedSums screened_;
};

}  // namespace reprise::pulsar
