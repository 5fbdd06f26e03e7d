#include "variants/minkowski/diffusion/factories.hpp"
#include "variants/minkowski/diffusion/on_cpu.hpp"
#include "variants/minkowski/diffusion/on_gpu.hpp"

namespace reprise::minkowski {
namespace {

class Hfht : public DiffusionOnGpu {
 public:
  explicit Hfht(const Setup<Diffusion>& setup)
      : DiffusionOnGpu(setup),
        host_(setup.input.extent, /*parallel=*/true),
        copies_back_(setup.parameters.text("copy_back") == "yes") {}

 private:
  // The output's lattice is pinned, and idle until the last step.
  void take_step(const Turn& turn, Step step) override {
    simulate(turn, step);
    if (turn.analysis < 0) return;
    double* const values = turn.output.state.data();
    transfer(turn, values, step.to);
    stream.wait();
    host_.make(turn.input, values, turn.analysis, turn.output, turn.stages);
    if (copies_back_) transfer(turn, step.to, values);
  }

  void transfer(const Turn& turn, double* to, const double* from) {
    const auto scope = inner_scope(turn, "transfer", stream);
    stream.copy(to, from, turn.input.extent.voxels());
  }

  HostAnalysis host_;
  bool copies_back_;
};

}  // namespace

std::unique_ptr<Variant<Diffusion>> hfht(const Setup<Diffusion>& setup) {
  return std::make_unique<Hfht>(setup);
}

}  // namespace reprise::minkowski
