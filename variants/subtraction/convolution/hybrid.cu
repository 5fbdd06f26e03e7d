#include "harness/split.hpp"
#include "variants/subtraction/convolution/paper.cuh"
#include "variants/subtraction/convolution/plain.hpp"

namespace reprise::subtraction {
namespace {

class SplitByRows final : public Hybrid<Convolution, PaperConvolution<Change::None>> {
 public:
  explicit SplitByRows(const Setup<Convolution>& setup) : Hybrid(setup) {
    calibrate(setup, setup.input.geometry.cells_y());
  }

 private:
  // The GPU's three stages are all queued before the CPU starts, so the two work at once.
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_rows) override {
    run_beside(input, output, stages, gpu_rows, [&] {
      const auto scope = stages.scope("convolve_on_cpu");
      if (gpu_rows < input.geometry.cells_y())
        convolve_plainly(input, output, {gpu_rows, input.geometry.cells_y()}, /*parallel=*/true);
    });
  }
};

const RegisterVariant<Convolution, SplitByRows> registration{{
    .name = "hybrid",
    .description = "cuda-shared on the upper rows while openmp takes the lower",
    .needs = Needs::GpuAndThreads,
    .follows = "Section III.C",
    .parameters = {split_parameter()},
}};

}  // namespace
}  // namespace reprise::subtraction
