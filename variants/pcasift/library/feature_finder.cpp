#include <fmt/format.h>

#include <algorithm>
#include <reprise/pcasift.hpp>

#include "datasets/value_range.hpp"
#include "harness/device/processor_choice.hpp"
#include "harness/device/result_memory.hpp"
#include "variants/pcasift/engine/defaults.hpp"
#include "variants/pcasift/gpu/greys.hpp"
#include "variants/pcasift/library/picture_reader.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise {

using pcasift::GpuGreys;
using pcasift::PcaSift;

namespace {

struct BatchShape {
  std::int64_t images = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t pixels() const { return images * height * width; }
  bool operator==(const BatchShape&) const = default;
};

BatchShape checked_batch(BatchShape shape) {
  if (shape.images < 1 || shape.images > PcaSift::most_images)
    throw InputError(fmt::format("a batch has 1 to {} images, not {}", PcaSift::most_images, shape.images));
  require_photograph_limits("the image", static_cast<double>(shape.width), static_cast<double>(shape.height));
  return shape;
}

template <class Size>
std::unique_ptr<GpuGreys> greys_if_built(Size pixels) {
  if constexpr (built_with_cuda) return pcasift::make_gpu_greys(pixels);
  throw Unavailable(gpu::why_unavailable());
}

// An engine for one shape, with its greys, which are not initialised.
struct BatchEngine {
  BatchEngine(BatchShape batch, const pcasift::Projection& projection, Processor where,
              bool keeps_greys_on_gpu)
      : shape(batch), processor(where), input{.projection = projection} {
    for (std::int64_t k = 0; k < shape.images; ++k)
      input.frames.push_back(
          {k * shape.height * shape.width, static_cast<int>(shape.width), static_cast<int>(shape.height)});
    if (keeps_greys_on_gpu) {
      on_gpu.emplace(processor.number, [&] { return greys_if_built(shape.pixels()); });
      input.pixels_on_gpu = on_gpu->with([](GpuGreys& greys) { return greys.data(); });
    } else {
      require_memory(4.0 * static_cast<double>(shape.pixels()), "take fewer images at once");
      input.pixels.resize(shape.pixels());
    }
    engine = std::make_unique<Engine<PcaSift>>(input, processor);
  }

  void take(const OpaqueSamples& samples) {
    if (on_gpu) {
      on_gpu->with([&](GpuGreys& greys) { greys.write(samples); });
    } else {
      write_greys(samples, input.pixels.data());
    }
  }

  BatchShape shape;
  Processor processor;
  PcaSift::Input input;
  std::optional<gpu::OnDevice<GpuGreys>> on_gpu;
  std::unique_ptr<Engine<PcaSift>> engine;
};

// On a GPU the engine takes only a few times as long as this copy, so it is one block that all threads fill.
void deliver(const PcaSift::Output& output, ResultMemory<FeatureFinder::Feature>& memory,
             FeatureFinder::Found& found) {
  const std::shared_ptr<FeatureFinder::Feature> storage = memory.take(output.features.size());
  const std::span all(storage.get(), output.features.size());
#pragma omp parallel for if (all.size() > 2000)
  for (std::size_t k = 0; k < all.size(); ++k) {
    const pcasift::Keypoint& at = output.features[k].keypoint;
    all[k] = {at.x, at.y, at.scale, at.angle, pcasift::truncated(output.features[k].descriptor)};
  }
  found.storage = storage;
  for (std::span rest = all; const int count : output.counts) {
    found.features.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
}

}  // namespace

struct FeatureFinder::State {
  BatchEngine& engine_for(BatchShape shape, Processor where) {
    if (for_arrays && for_arrays->shape == shape && is_same_processor(for_arrays->processor, where))
      return *for_arrays;
    return for_arrays.emplace(shape, projection, where, where.is_gpu);
  }

  std::optional<Processor> processor;
  pcasift::Projection projection;
  pcasift::PictureReader reader;
  ResultMemory<Feature> results;
  std::optional<BatchEngine> for_arrays;
  std::optional<BatchEngine> own;
};

FeatureFinder::FeatureFinder(std::optional<Processor> processor, const std::string& projection)
    : state_(std::make_unique<State>()) {
  state_->processor = processor;
  state_->projection =
      projection.empty() ? pcasift::trained_projection() : pcasift::read_projection(projection);
}

FeatureFinder::FeatureFinder(int width, int height, int images, Processor processor,
                             const std::string& projection)
    : FeatureFinder(processor, projection) {
  state_->own.emplace(checked_batch({images, height, width}), state_->projection, processor,
                      /*keeps_greys_on_gpu=*/false);
  std::ranges::fill(pixels(), 0);
}

FeatureFinder::FeatureFinder(FeatureFinder&&) noexcept = default;
FeatureFinder& FeatureFinder::operator=(FeatureFinder&&) noexcept = default;
FeatureFinder::~FeatureFinder() = default;

std::span<float> FeatureFinder::pixels() {
  std::optional<BatchEngine>& own = state_->own;
  return own ? std::span<float>(own->input.pixels) : std::span<float>();
}

std::vector<std::vector<FeatureFinder::Feature>> FeatureFinder::run() {
  require_within(pixels(), 0, 1, "pixel");
  std::optional<BatchEngine>& own = state_->own;
  if (!own) throw InputError("this FeatureFinder has no pixels of its own, so run() needs an array");
  std::vector<std::vector<Feature>> lists;
  for (const auto features : own->engine->run().by_image()) {
    lists.emplace_back().reserve(features.size());
    for (const auto& [at, descriptor] : features)
      lists.back().push_back({at.x, at.y, at.scale, at.angle, descriptor});
  }
  return lists;
}

FeatureFinder::Found FeatureFinder::run(const ArrayView& pictures, const Shading& shading) {
  constexpr const char* axes = "(picture, row, column), perhaps with a last axis of up to 4 channels";
  ArrayView view = checked_view(pictures, "the batch", 3, 4, axes);
  if (view.shape.size() == 3) view = with_new_axis(view, 3);
  if (view.shape[3] < 1 || view.shape[3] > 4)
    throw InputError(
        fmt::format("a picture has {} channels on its last axis, and not 1 to 4; if its channels "
                    "come first, move them to the end",
                    view.shape[3]));
  const BatchShape shape = checked_batch({view.shape[0], view.shape[1], view.shape[2]});
  std::optional<ShadeRange> range;
  if (shading.range) {
    range = {shading.range->front(), shading.range->back()};
    if (!std::isfinite(range->white - range->black) || range->white <= range->black)
      throw InputError("the range of shades must be two finite numbers, with black below white");
  }

  Found found;
  ProcessorChoice<PcaSift>(state_->processor, view.gpu)
      .run(pcasift::one_core_s_per_pixel * static_cast<double>(shape.pixels()),
           pcasift::extraction_gpu_start_s, found, [&](Processor processor) {
             BatchEngine& batch = state_->engine_for(shape, processor);
             batch.take(state_->reader.read(view, range, shading.stretch, processor, found.notes));
             // The benchmark hides its upload behind the kernels, so the link's time is not the engine's.
             const Stopwatch watch;
             const PcaSift::Output& output = batch.engine->run();
             found.engine_s = watch.seconds();
             deliver(output, state_->results, found);
           });
  return found;
}

}  // namespace reprise
