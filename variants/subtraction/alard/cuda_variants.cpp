#include "harness/split.hpp"
#include "variants/subtraction/alard/factories.hpp"
#include "variants/subtraction/published/paper_steps.hpp"

namespace reprise::subtraction {
namespace {

class PHotpants : public PaperSteps {
 public:
  explicit PHotpants(const Setup<Subtraction>& setup) : PaperSteps(setup, {}, /*parallel=*/true) {
    // The convolution takes as long with any solution, so calibration needs no fit.
    basis = make_basis(pair.options.kernel);
    upload();
    setup.output.solution.assign(geometry.unknowns(), 1e-3);
    split_ = choose_split(setup.parameters, geometry.cells_y(), [&](int gpu_rows) {
      const Stopwatch watch;
      convolve_split(Template, setup.output, gpu_rows);
      return watch.seconds();
    });
  }

  Metrics metrics() const override { return split_.metrics(); }

 private:
  void convolve(Side side, Output& output) override { convolve_split(side, output, split_.gpu_units); }

  Split split_;
};

}  // namespace

std::unique_ptr<Steps> paper_steps(const Setup<Subtraction>& setup, const PaperChoices& choices) {
  return std::make_unique<PaperSteps>(setup, choices);
}

std::unique_ptr<Steps> p_hotpants(const Setup<Subtraction>& setup) {
  return std::make_unique<PHotpants>(setup);
}

}  // namespace reprise::subtraction
