// The paper's design keeps one host thread busy, so the CPU's share runs beside it on the others.
#include <omp.h>

#include <future>

#include "harness/split.hpp"
#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

class SplitByImages final : public Hybrid<PcaSift> {
 public:
  explicit SplitByImages(const Setup<PcaSift>& setup)
      : gpu_(setup, Rung::Paper), cpu_(setup.input.frames, /*parallel=*/true) {
    calibrate(setup, static_cast<int>(setup.input.frames.size()));
  }

 private:
  void run_split(const Input& input, Output& output, Stages& stages, int gpu_images) override {
    auto on_cpu = std::async(std::launch::async, [&, threads = std::max(omp_get_max_threads() - 1, 1)] {
      timeline::name_thread("CPU's share");
      omp_set_num_threads(threads);
      Stages unreported;
      from_cpu_.clear();
      for (std::size_t k = gpu_images; k < input.frames.size(); ++k)
        output.counts[k] =
            cpu_.extract(input.pixels.data(), input.frames[k], input.projection, from_cpu_, unreported);
    });
    gpu_.run(input, gpu_images, output, stages);
    const auto scope = stages.scope("wait_for_cpu");
    on_cpu.get();
    gpu_.append(from_cpu_, output.features);
  }

  PaperPipeline gpu_;
  PlainExtractor cpu_;
  Features from_cpu_;
};

const RegisterVariant<PcaSift, SplitByImages> registration{{
    .name = "hybrid",
    .description = "cuda on the first images while openmp takes the rest",
    .needs = Needs::GpuAndThreads,
    .parameters = block_parameters({split_parameter()}),
}};

}  // namespace
}  // namespace reprise::pcasift
