#include "harness/split.hpp"
#include "variants/subtraction/convolution/paper.cuh"
#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

class Hybrid : public PaperConvolution<Change::None> {
 public:
  explicit Hybrid(const Setup<Convolution>& setup) : PaperConvolution(setup) {
    split_ = choose_split(setup.parameters, setup.input.geometry.cells_y(), [&](int gpu_rows) {
      return seconds_of([&](Stages& stages) { run_split(setup.input, setup.output, stages, gpu_rows); });
    });
  }

  void run(const Input& input, Output& output, Stages& stages) override {
    run_split(input, output, stages, split_.gpu_units);
  }
  Metrics metrics() const override { return split_.metrics(); }

 private:
  // The GPU's three stages are all queued before the CPU starts, so the two work at once.
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_rows) {
    run_beside(input, output, stages, gpu_rows, [&] {
      const auto scope = stages.scope("convolve_on_cpu");
      if (gpu_rows < input.geometry.cells_y())
        convolve_plainly(input, output, {gpu_rows, input.geometry.cells_y()}, /*parallel=*/true);
    });
  }

  Split split_;
};

const RegisterVariant<Convolution, Hybrid> registration{{
    .name = "hybrid",
    .description = "cuda-shared on the upper rows while openmp takes the lower",
    .needs = Needs::GpuAndThreads,
    .follows = "Section III.C",
    .parameters = {split_parameter()},
}};

}  // namespace
}  // namespace reprise::subtraction
