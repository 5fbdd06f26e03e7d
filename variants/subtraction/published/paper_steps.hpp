#pragma once

#include "variants/subtraction/cpu/plain_steps.hpp"
#include "variants/subtraction/published/paper_fit.hpp"

namespace reprise::subtraction {

/// The paper's division of labour. The GPU does the sums of the fit and the convolution. The search, the
/// linear solves, the decisions and the statistics stay on the CPU.
class PaperSteps : public PlainSteps {
 public:
  PaperSteps(const Setup<Subtraction>& setup, const PaperChoices& choices, bool parallel = false);

  StageClock& clock(Stages& /*stages*/) override { return stream_; }
  void prepare() override;
  void fill(Substamps substamps) override;
  std::vector<double> lone_kernel_sums(Substamps substamps) override;
  std::optional<std::vector<double>> solve(Substamps substamps) override {
    return solve_system(fit_.build_system(substamps));
  }
  std::vector<double> score(Substamps substamps, const std::vector<double>& solution) override {
    return fit_.score(substamps, solution);
  }
  void convolve(Side side, Output& output) override { convolve_split(side, output, geometry.cells_y()); }

 protected:
  /// The GPU takes the first `gpu_rows` rows of cells while the CPU takes the rest.
  void convolve_split(Side side, Output& output, int gpu_rows);
  void upload() {
    images_.upload_basis(basis, stream_);
    images_.upload_images(stream_);
  }

 private:
  PaperChoices choices_;
  cuda::Stream stream_;
  DevicePair images_;
  PaperFit fit_;
  FitBuffer<double> kernels_;
  bool uploaded_ = false;
};

}  // namespace reprise::subtraction
