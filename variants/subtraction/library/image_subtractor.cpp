#include <fmt/format.h>

#include <algorithm>
#include <reprise/subtraction.hpp>

#include "harness/device/array_reader.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/subtraction/engine/placement.hpp"
#include "variants/subtraction/engine/settings.hpp"
#include "variants/subtraction/library/output_images.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise {

using namespace subtraction;

namespace {

Exposure blank_exposure(int width, int height, const ImageSubtractor::Detector& given) {
  if (width < 1 || height < 1 || width > largest_side || height > largest_side)
    throw InputError(
        fmt::format("an image of {} x {} is not from 1 to {} a side", width, height, largest_side));
  const bool is_valid = given.lowest < given.saturation && given.saturation < beyond_any_light &&
                        given.gain > 0 && given.read_noise >= 0;
  if (!is_valid)
    throw InputError(
        "a detector needs a finite saturation above its lowest value, a gain above 0, and a read noise of 0 "
        "or more");
  Image<float> image(width, height);
  std::ranges::fill(image.pixels, 0);
  return {.image = std::move(image),
          .detector = {given.lowest, given.saturation, given.saturation, given.gain, given.read_noise}};
}

}  // namespace

struct ImageSubtractor::State {
  State(Pair blank, Processor where) : pair(std::move(blank)), processor(where) { engine_for_host(); }

  // The object holds one engine at a time, for images on the host or for those on the GPU.
  Engine<Subtraction>& engine_for_host() {
    on_gpu.reset();
    return engine ? *engine : engine.emplace(pair, processor);
  }

  // The arrays are indexed by Side.
  const Difference& run_from_host(const std::array<ArrayView, 2>& arrays, RunInfo& info) {
    for (const Side side : {Template, Science})
      readers[side].copy_to_host(arrays[side], ElementType::Float32,
                                 pair.exposures[side].image.pixels.data());
    Engine<Subtraction>& own = engine_for_host();
    const EngineTimer timer(info);
    return own.run();
  }

  const Difference& run_on_gpu(const std::array<ArrayView, 2>& arrays, RunInfo& info) {
    const auto plain = [&](Side side) {
      return readers[side].place(arrays[side], ElementType::Float32, processor).data;
    };
    const std::array inputs{plain(Template), plain(Science)};
    engine.reset();
    OnGpu& own = on_gpu ? *on_gpu : on_gpu.emplace(pair, Workspace(processor));
    for (const Side side : {Template, Science}) {
      Exposure& exposure = own.pair.exposures[side];
      exposure.workspace.queue().copy(exposure.layers().pixels, inputs[side],
                                      exposure.view().size() * sizeof(float));
    }
    const EngineTimer timer(info);
    return own.engine.run();
  }

  // For images that lie on the GPU already.
  struct OnGpu {
    OnGpu(const Pair& model, const Workspace& gpu)
        : pair{{copy_to(gpu, model.exposures[Template]), copy_to(gpu, model.exposures[Science])},
               model.options},
          engine(pair, gpu.processor()) {}

    Pair pair;
    Engine<Subtraction> engine;
  };

  Pair pair;
  Processor processor;
  std::array<ArrayReader, 2> readers;
  std::optional<Engine<Subtraction>> engine;
  std::optional<OnGpu> on_gpu;
};

ImageSubtractor::ImageSubtractor(int width, int height, Detector science, Detector template_image,
                                 Processor processor, const Settings& settings) {
  Pair pair;
  pair.options = options_of(parse_settings(fit_parameters(), settings));
  pair.exposures[Science] = blank_exposure(width, height, science);
  pair.exposures[Template] = blank_exposure(width, height, template_image);
  state_ = std::make_unique<State>(std::move(pair), processor);
}

ImageSubtractor::ImageSubtractor(ImageSubtractor&&) noexcept = default;
ImageSubtractor& ImageSubtractor::operator=(ImageSubtractor&&) noexcept = default;
ImageSubtractor::~ImageSubtractor() = default;

std::span<float> ImageSubtractor::science() { return state_->pair.exposures[Science].image.pixels; }

std::span<float> ImageSubtractor::template_image() { return state_->pair.exposures[Template].image.pixels; }

ImageSubtractor::Result ImageSubtractor::run() {
  const Difference& output = state_->engine_for_host().run();
  return {output.difference.pixels, output.noise.pixels, output.mask.pixels, output.summary.kernel_sum,
          output.summary.convolved() == Template};
}

ImageSubtractor::Fit ImageSubtractor::run(const ArrayView& science, const ArrayView& template_image,
                                          const Images& outputs) {
  const Image<float>& own = state_->pair.exposures[Science].image;
  std::array<ArrayView, 2> arrays;
  for (const Side side : {Science, Template}) {
    const std::string name = fmt::format("the {} image", name_of(side));
    const ArrayView& view = arrays[side] =
        checked_view(side == Science ? science : template_image, name, 2, 2, "(row, column)");
    if (view.shape[0] != own.height || view.shape[1] != own.width)
      throw InputError(fmt::format("{} has the shape {}, but this subtractor is for ({}, {})", name,
                                   shape_in_words(view), own.height, own.width));
    if (view.gpu != science.gpu || (view.gpu && !state_->processor.is_gpu))
      throw InputError("the images must both be on the host, or both on the subtractor's GPU");
    state_->readers[side].require_single_precision(view, name);
  }
  Fit fit;
  fit.variant = tuned_backend<Subtraction>(state_->processor).name;
  const Difference& output =
      science.gpu ? state_->run_on_gpu(arrays, fit) : state_->run_from_host(arrays, fit);
  copy_wanted_images(output, outputs, science.gpu, state_->readers[Science]);
  fit.kernel_sum = output.summary.kernel_sum;
  fit.template_was_convolved = output.summary.convolved() == Template;
  return fit;
}

}  // namespace reprise
