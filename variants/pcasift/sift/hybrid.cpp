// The paper's design keeps one host thread busy, so the CPU's share runs beside it on the others.
#include <omp.h>
#include <future>

#include "harness/split.hpp"
#include "variants/pcasift/sift/paper_steps.hpp"
#include "variants/pcasift/sift/plain_steps.hpp"

namespace reprise::pcasift {
namespace {

class SplitByImages final : public Hybrid<PcaSift> {
 public:
  explicit SplitByImages(const Setup<PcaSift>& setup)
      : gpu_(setup, Rung::Paper),
        from_cpu_(PcaSift::allocate(setup.input)),
        cpu_(setup.input, from_cpu_, /*parallel=*/true) {
    calibrate(setup, static_cast<int>(setup.input.frames.size()));
  }

 private:
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_images) override {
    auto on_cpu = std::async(std::launch::async, [&, threads = std::max(omp_get_max_threads() - 1, 1)] {
      timeline::name_thread("CPU's share");
      omp_set_num_threads(threads);
      Stages unreported;
      cpu_.skip_images(gpu_images);
      PcaSift::run(cpu_, input, from_cpu_, unreported);
    });
    gpu_.take_images(gpu_images);
    PcaSift::run(gpu_, input, output, stages);
    const auto scope = stages.scope("wait_for_cpu");
    on_cpu.get();
    gpu_.append(from_cpu_.features);
    std::copy(from_cpu_.counts.begin() + gpu_images, from_cpu_.counts.end(),
              output.counts.begin() + gpu_images);
  }

  PaperSteps gpu_;
  Output from_cpu_;
  PlainSiftSteps cpu_;
};

}  // namespace

std::unique_ptr<Variant<PcaSift>> split_by_images(const Setup<PcaSift>& setup) {
  return std::make_unique<SplitByImages>(setup);
}

}  // namespace reprise::pcasift
