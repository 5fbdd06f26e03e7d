#pragma once

#include "variants/minkowski/diffusion/workload.hpp"
#include "variants/minkowski/published/plain.hpp"

namespace reprise::minkowski {

/// Steps go back and forth between the output and a spare lattice, so that the last lands in the output.
class DiffusionOnCpu : public Variant<Diffusion> {
 public:
  explicit DiffusionOnCpu(const Setup<Diffusion>& setup) : spare_(setup.input.state.size()) {}

  void run(const Input& input, Output& output, Stages& stages) final {
    {
      const auto scope = stages.scope("steps");
      const double* from = input.state.data();
      for (int step = 1; step <= input.steps; ++step) {
        double* to = (input.steps - step) % 2 == 0 ? output.state.data() : spare_.data();
        take_step(input, from, to, input.analysis_after(step), output, stages);
        from = to;
      }
    }
    output.measure(measures_, stages);
  }

 private:
  /// Advances the simulation by one step, and then makes analysis number `analysis`, unless that is -1.
  virtual void take_step(const Input& input, const double* from, double* to, int analysis, Output& output,
                         Stages& stages) = 0;

  HostArray<double> spare_;
  Measures measures_;
};

/// One analysis of a field on the host, in plain loops.
class HostAnalysis {
 public:
  HostAnalysis(Extent extent, bool parallel) : analysis_(extent, parallel), parallel_(parallel) {}

  void make(const Diffusion::Input& input, const double* values, int analysis, Diffusion::Output& output,
            Stages& stages) {
    {
      const auto scope = stages.scope("binmap");
      analysis_.pack(input.field(values), input.threshold, input.bounds);
    }
    {
      const auto scope = stages.scope("patterns");
      output.counts[analysis] = analysis_.count(input.bounds);
    }
    if (!input.with_moments) return;
    const auto scope = stages.scope("moments");
    output.moments[analysis] = moments_of(values, input.extent, parallel_);
  }

 private:
  PlainAnalysis analysis_;
  bool parallel_;
};

template <bool Parallel>
class PlainDiffusion : public DiffusionOnCpu {
 public:
  explicit PlainDiffusion(const Setup<Diffusion>& setup)
      : DiffusionOnCpu(setup), host_(setup.input.extent, Parallel) {}

 private:
  void take_step(const Input& input, const double* from, double* to, int analysis, Output& output,
                 Stages& stages) override {
    {
      const auto scope = stages.scope("simulate");
      advance(input.reaction, input.extent, from, to, Parallel);
    }
    if (analysis >= 0) host_.make(input, to, analysis, output, stages);
  }

  HostAnalysis host_;
};

}  // namespace reprise::minkowski
