#include <fmt/format.h>

#include <algorithm>
#include <reprise/pcasift.hpp>

#include "datasets/value_range.hpp"
#include "harness/device/engine.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise {

using pcasift::PcaSift;

struct FeatureFinder::State {
  State(PcaSift::Input blank, Processor processor) : input(std::move(blank)), engine(input, processor) {}

  PcaSift::Input input;
  Engine<PcaSift> engine;
};

FeatureFinder::FeatureFinder(int width, int height, int images, Processor processor,
                             const std::string& projection) {
  if (images < 1 || images > PcaSift::most_images)
    throw InputError(fmt::format("a batch has 1 to {} images, not {}", PcaSift::most_images, images));
  require_photograph_limits("the image", width, height);
  Image<float> blank(width, height);
  std::ranges::fill(blank.pixels, 0);
  require_memory(4.0 * width * height * images, "take fewer images at once");
  PcaSift::Input input{.projection = projection.empty() ? pcasift::trained_projection()
                                                        : pcasift::read_projection(projection)};
  input.pixels.reserve(blank.pixels.size() * images);
  for (int k = 0; k < images; ++k) input.add(blank);
  state_ = std::make_unique<State>(std::move(input), processor);
}

FeatureFinder::FeatureFinder(FeatureFinder&&) noexcept = default;
FeatureFinder& FeatureFinder::operator=(FeatureFinder&&) noexcept = default;
FeatureFinder::~FeatureFinder() = default;

std::span<float> FeatureFinder::pixels() { return state_->input.pixels; }

std::vector<std::vector<FeatureFinder::Feature>> FeatureFinder::run() {
  require_within(pixels(), 0, 1, "pixel");
  std::vector<std::vector<Feature>> lists;
  for (const auto features : state_->engine.run().by_image()) {
    lists.emplace_back().reserve(features.size());
    for (const auto& [at, descriptor] : features)
      lists.back().push_back({at.x, at.y, at.scale, at.angle, descriptor});
  }
  return lists;
}

}  // namespace reprise
