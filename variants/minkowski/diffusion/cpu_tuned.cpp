// The analysis reads nothing from memory but its bitmap. The step is bound by memory.
#include "variants/minkowski/cpu/fast.hpp"
#include "variants/minkowski/cpu/reductions.hpp"
#include "variants/minkowski/diffusion/factories.hpp"
#include "variants/minkowski/diffusion/on_cpu.hpp"

namespace reprise::minkowski {
namespace {

class CpuTuned : public DiffusionOnCpu {
 public:
  explicit CpuTuned(const Setup<Diffusion>& setup) : DiffusionOnCpu(setup), analysis_(setup.input.extent) {}

 private:
  void take_step(const Input& input, const double* from, double* to, int analysis, Output& output,
                 Stages& stages) override {
    const Extent extent = input.extent;
    const Interval<double> interval(input.threshold);
    Moments moments;
    {
      const auto scope = stages.scope("simulate");
#pragma omp parallel for collapse(2) reduction(+ : moments)
      for (int z = 0; z < extent.z; ++z) {
        for (int y = 0; y < extent.y; ++y) {
          advance_row(input.reaction, extent, y, z, from, to);
          const double* row = to + extent.index(0, y, z);
          if (analysis >= 0) analysis_.pack_row(row, interval, y, z);
          if (analysis >= 0 && input.with_moments) moments += moments_of_row(row, extent.x);
        }
      }
    }
    if (analysis < 0) return;
    const auto scope = stages.scope("patterns");
    output.counts[analysis] = analysis_.count(input.bounds);
    if (input.with_moments) output.moments[analysis] = moments;
  }

  FastAnalysis analysis_;
};

}  // namespace

std::unique_ptr<Variant<Diffusion>> tuned_on_cpu(const Setup<Diffusion>& setup) {
  return std::make_unique<CpuTuned>(setup);
}

}  // namespace reprise::minkowski
