#include <fmt/format.h>

#include <algorithm>
#include <reprise/subtraction.hpp>

#include "harness/device/engine.hpp"
#include "variants/subtraction/engine/settings.hpp"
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
  State(Pair blank, Processor processor) : pair(std::move(blank)), engine(pair, processor) {}

  Pair pair;
  Engine<Subtraction> engine;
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
  const Difference& output = state_->engine.run();
  return {output.difference.pixels, output.noise.pixels, output.mask.pixels, output.summary.kernel_sum,
          output.summary.convolved() == Template};
}

}  // namespace reprise
