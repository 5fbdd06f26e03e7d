// The step makes the bitmap, so the analysis never reads the field. One bitmap is too small to fill a GPU, so
// several are counted together. Steps go up and down by turns, and so start on the planes that are still in
// the L2 cache. The whole is bound by the step's own reads and writes.
#include "variants/minkowski/diffusion/factories.hpp"
#include "variants/minkowski/diffusion/on_gpu.hpp"
#include "variants/minkowski/gpu/fast.hpp"

namespace reprise::minkowski {
namespace {

constexpr std::int64_t words_in_batch = 8 << 20;
constexpr std::int64_t largest_batch = 64;

class CudaTuned : public DiffusionOnGpu {
 public:
  explicit CudaTuned(const Setup<Diffusion>& setup)
      : DiffusionOnGpu(setup),
        words_each_(Bitmap::words_for(setup.input.extent)),
        batch_(setup.parameters.number("batch").value_or(
            std::clamp<std::int64_t>(words_in_batch / words_each_, 1, largest_batch))),
        words_(std::min(batch_, setup.input.analyses()) * words_each_) {}

 private:
  void take_step(const Turn& turn, Step step) override {
    const Input& input = turn.input;
    const int slot = turn.analysis % batch_;
    step.downwards = turn.step % 2 == 0;
    if (turn.analysis >= 0) {
      step.gathering = {words_.data() + slot * words_each_, input.threshold.level,
                        input.with_moments ? moments.data() + turn.analysis : nullptr};
    }
    simulate(turn, step);
    if (turn.analysis < 0 || (slot + 1 < batch_ && turn.analysis + 1 < input.analyses())) return;
    const int first = turn.analysis - slot;
    {
      const auto scope = inner_scope(turn, "patterns", stream);
      count_fast(Bitmap::by_rows(words_.data(), input.extent), Cells(input.extent, input.bounds),
                 counts.data() + first, stream, slot + 1);
    }
    const auto scope = inner_scope(turn, "transfer", stream);
    fetch(turn.output, first, slot + 1, stream);
  }

  std::int64_t words_each_;
  int batch_;
  cuda::Buffer<std::uint32_t> words_;
};

}  // namespace

std::unique_ptr<Variant<Diffusion>> tuned_on_gpu(const Setup<Diffusion>& setup) {
  return std::make_unique<CudaTuned>(setup);
}

}  // namespace reprise::minkowski
