// The poster's CFHT, which analyses the field on the GPU, and the changes that it lists as future work.
#include "variants/minkowski/diffusion/factories.hpp"
#include "variants/minkowski/diffusion/on_gpu.hpp"
#include "variants/minkowski/published/poster.hpp"

namespace reprise::minkowski {
namespace {

class PosterDiffusion : public DiffusionOnGpu {
 public:
  PosterDiffusion(const Setup<Diffusion>& setup, Level level)
      : DiffusionOnGpu(setup), level_(level), words_(2 * Bitmap::words_for(setup.input.extent)) {}

 private:
  void take_step(const Turn& turn, Step step) override {
    // Steps take turns at two lattices and two bitmaps, so this one overwrites what the one two before made.
    const int side = turn.step % 2;
    std::uint32_t* const words = words_.data() + side * words_.size() / 2;
    if (level_ > Level::Sequential) cuda::stream_wait_event(stream, analysed_[side]);
    if (level_ >= Level::Fused && turn.analysis >= 0) {
      step.gathering = {words, turn.input.threshold.level};
      if (level_ == Level::FusedMoments && turn.input.with_moments)
        step.gathering.moments = moments.data() + turn.analysis;
    }
    simulate(turn, step);
    if (level_ == Level::Sequential) {
      if (turn.analysis < 0) return;
      analyse(turn, step, words, stream);
      stream.wait();
      return;
    }
    if (turn.analysis >= 0) {
      beside_.wait_for(stream);
      analyse(turn, step, words, beside_);
      analysed_[side].record(beside_);
    }
    if (turn.is_last()) stream.wait_for(beside_);
  }

  void analyse(const Turn& turn, const Step& step, std::uint32_t* words, cuda::Stream& on) {
    const Input& input = turn.input;
    Counts* const own = counts.data() + turn.analysis;
    if (step.gathering.words == nullptr) {
      const auto scope = inner_scope(turn, "binmap", on);
      pack_as_poster(input.field(step.to), input.threshold, input.bounds, words, own, on);
    }
    if (input.with_moments && step.gathering.moments == nullptr) {
      const auto scope = inner_scope(turn, "moments", on);
      queue_moments(step.to, input.extent.voxels(), moments.data() + turn.analysis, on);
    }
    {
      const auto scope = inner_scope(turn, "patterns", on);
      count_as_poster(Bitmap::by_rows(words, input.extent), Cells(input.extent, input.bounds), own, on);
    }
    const auto scope = inner_scope(turn, "transfer", on);
    fetch(turn.output, turn.analysis, 1, on);
  }

  Level level_;
  cuda::Stream beside_{"analysis"};
  std::array<cuda::Event, 2> analysed_;
  cuda::Buffer<std::uint32_t> words_;
};

}  // namespace

std::unique_ptr<Variant<Diffusion>> cfht(const Setup<Diffusion>& setup, Level level) {
  return std::make_unique<PosterDiffusion>(setup, level);
}

}  // namespace reprise::minkowski
