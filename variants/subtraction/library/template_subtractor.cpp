#include <fmt/format.h>

#include <limits>
#include <reprise/subtraction.hpp>

#include "harness/device/array_reader.hpp"
#include "harness/device/elements.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/subtraction/engine/placement.hpp"
#include "variants/subtraction/engine/prepared_exposure.hpp"
#include "variants/subtraction/engine/settings.hpp"
#include "variants/subtraction/engine/whole_subtraction.hpp"
#include "variants/subtraction/library/output_images.hpp"
#include "variants/subtraction/passes/pixels.hpp"

namespace reprise {

using namespace subtraction;

namespace {

std::optional<double> largest_storable(ElementType type) {
  return with_element_type(type, []<class T>(T) -> std::optional<double> {
    if constexpr (std::is_integral_v<T>) return static_cast<double>(std::numeric_limits<T>::max());
    return std::nullopt;
  });
}

ArrayView checked_plane(const ArrayView& plane, const std::string& name,
                        const std::vector<std::int64_t>& shape) {
  ArrayView view = checked_view(plane, name, 2, 2, "(row, column)");
  if (!shape.empty() && view.shape != shape)
    throw InputError(fmt::format(
        "{} has the shape {}, but the template has ({}, {}): they must have one shape and be aligned", name,
        shape_in_words(view), shape[0], shape[1]));
  if (std::ranges::min(view.shape) < 1 || std::ranges::max(view.shape) > largest_side)
    throw InputError(fmt::format("{} has the shape {}, but each side must be from 1 to {}", name,
                                 shape_in_words(view), largest_side));
  return view;
}

}  // namespace

struct TemplateSubtractor::State {
  // On the host it reuses the pages of `plane`, if that has any.
  PlacedArray<float> read(const ArrayView& array, const Workspace& workspace, RunInfo& info,
                          PlacedArray<float> plane = {}) {
    const std::size_t count = element_count(array);
    if (workspace.is_gpu() || plane.on_host.empty()) plane = workspace.allocate<float>(count);
    if (workspace.is_gpu()) {
      workspace.queue().copy(plane.data(),
                             reader.place(array, ElementType::Float32, workspace.processor()).data,
                             count * sizeof(float));
      workspace.wait();  // The reader may use its memory again.
      info.engine_s += reader.link_s();
    } else {
      reader.copy_to_host(array, ElementType::Float32, plane.data());
    }
    return plane;
  }

  // Only a band is held as doubles.
  PlacedArray<std::uint16_t> read_mask(const ArrayView& array, const Workspace& workspace) {
    constexpr std::int64_t band_rows = 256;
    PlacedArray<std::uint16_t> mask = workspace.allocate<std::uint16_t>(element_count(array));
    for (std::int64_t top = 0; top < array.shape[0]; top += band_rows) {
      const ArrayView band = sliced(array, 0, top, std::min(band_rows, array.shape[0] - top));
      const void* const values = reader.place(band, ElementType::Float64, workspace.processor()).data;
      workspace.each(element_count(band),
                     TakeUserMask{static_cast<const double*>(values), mask.data() + top * array.shape[1]});
      workspace.wait();
    }
    return mask;
  }

  Exposure load(const Frame& frame, Side side, const Workspace& workspace, RunInfo& info) {
    const std::string name = fmt::format("the {} image", name_of(side));
    const ArrayView pixels = checked_plane(frame.pixels, name, shape);
    shape = pixels.shape;
    const auto width = static_cast<int>(shape[1]);
    const auto height = static_cast<int>(shape[0]);
    geometry = make_geometry(width, height, options);  // It refuses an image that is too small.
    constexpr double bytes_per_pixel =
        22;  // The pair, the template's original, the difference, its noise and its mask.
    if (!frame.pixels.gpu || !workspace.is_gpu())
      require_memory(bytes_per_pixel * width * height, "cut the images into parts");
    reader.require_single_precision(pixels, name);
    Exposure exposure{.image = shape_only<float>(width, height), .workspace = workspace};
    read(pixels, workspace, info, {std::move(spare_pixels)})
        .swap_with(exposure.image.pixels, exposure.on_gpu.pixels);
    if (frame.noise)
      read(checked_plane(*frame.noise, name + "'s noise", shape), workspace, info)
          .swap_with(exposure.noise, exposure.on_gpu.noise);
    if (frame.mask)
      read_mask(checked_plane(*frame.mask, name + "'s mask", shape), workspace)
          .swap_with(exposure.mask, exposure.on_gpu.mask);
    const EngineTimer timer(info);
    decodings[side] = describe_exposure(exposure,
                                        {.name = name,
                                         .given = given_detector(parameters, side),
                                         .header = lookup_in(frame.header),
                                         .largest_storable = largest_storable(pixels.type)},
                                        info.notes);
    return exposure;
  }

  // A GPU's workspace keeps its memory from one run to the next.
  Workspace workspace_for(Processor where) {
    if (!is_same_processor(last_workspace.processor(), where)) last_workspace = Workspace(where);
    return last_workspace;
  }

  // It leaves the model that was used in `used`.
  JudgedDifference subtract(const Frame& science, Processor where, RunInfo& info, Options& used) {
    const Workspace workspace = workspace_for(where);
    Pair pair{.options = options};
    pair.exposures[Science] = load(science, Science, workspace, info);
    pair.exposures[Template] = workspace.is_gpu() ? prepared->copy_on(workspace) : prepared->lend();
    const GivenSettings settings = given_settings(
        parameters, [&](const std::string& name) { return given.contains(name); },
        template_has_noise || science.noise);
    const Stopwatch watch;
    JudgedDifference judged =
        subtract_adaptively(pair, settings, parameters.text("cosmic_rays") == "mask",
                            pipeline_of(tuned_backend<Subtraction>(where)), &prepared->survey);
    finish_for_user(judged, pair.options, decodings);
    workspace.wait();
    info.engine_s += watch.seconds();
    if (!workspace.is_gpu()) prepared->take_back(pair.exposures[Template]);
    spare_pixels = std::move(pair.exposures[Science].image.pixels);
    used = std::move(pair.options);
    return judged;
  }

  std::optional<Processor> processor;
  Settings given;
  Parameters parameters;
  Options options;
  ArrayReader reader;
  Workspace last_workspace;
  std::vector<std::int64_t> shape;
  Geometry geometry;
  std::array<Decoding, 2> decodings;
  std::unique_ptr<PreparedExposure> prepared;
  RunInfo preparation;  // The first run counts its time.
  bool template_has_noise = false;
  HostArray<float> spare_pixels;
};

TemplateSubtractor::TemplateSubtractor(const Frame& template_image, std::optional<Processor> processor,
                                       const Settings& settings)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  const std::optional<int> gpu = template_image.pixels.gpu;
  state.processor = processor || !gpu ? processor : Processor::gpu(*gpu);
  state.given = settings;
  state.parameters = parse_settings(subtract_parameters(), settings);
  state.options = options_of(state.parameters);
  state.template_has_noise = template_image.noise.has_value();
  Exposure exposure =
      state.load(template_image, Template, state.workspace_for(state.processor.value_or(Processor::cpu())),
                 state.preparation);
  const EngineTimer timer(state.preparation);
  state.prepared = std::make_unique<PreparedExposure>(std::move(exposure), std::make_shared<SpareCopies>());
}

TemplateSubtractor::TemplateSubtractor(TemplateSubtractor&&) noexcept = default;
TemplateSubtractor& TemplateSubtractor::operator=(TemplateSubtractor&&) noexcept = default;
TemplateSubtractor::~TemplateSubtractor() = default;

TemplateSubtractor::Result TemplateSubtractor::run(const Frame& science,
                                                   const ImageSubtractor::Images& copies) {
  State& state = *state_;
  const bool stays_on_gpu = science.pixels.gpu && (copies.difference != nullptr || copies.noise != nullptr ||
                                                   copies.mask != nullptr);
  Result result;
  Options used;
  RunInfo last_try;
  ProcessorChoice<Subtraction> choice(state.processor, science.pixels.gpu);
  JudgedDifference judged =
      choice.run(one_core_seconds(state.geometry), gpu_start_s, result, [&](Processor where) {
        last_try = {};
        JudgedDifference made = state.subtract(science, where, last_try, used);
        const EngineTimer timer(last_try);
        if (!stays_on_gpu) bring_to_host(made.output);
        return made;
      });
  result.engine_s = last_try.engine_s + std::exchange(state.preparation.engine_s, 0);
  for (const RunInfo* part : {&last_try, &state.preparation})
    result.notes.insert(result.notes.end(), part->notes.begin(), part->notes.end());

  const auto output = std::make_shared<Difference>(std::move(judged.output));
  copy_wanted_images(*output, copies, science.pixels.gpu, state.reader);
  const Summary& summary = output->summary;
  if (!output->workspace.is_gpu()) {
    result.storage = output;
    result.difference = output->difference.pixels;
    result.noise = output->noise.pixels;
    result.mask = output->mask.pixels;
  }
  result.kernel_sum = summary.kernel_sum;
  result.template_was_convolved = summary.convolved() == Template;
  result.kernel_order = used.kernel.order;
  result.kernel_width = 2 * used.kernel.half_width + 1;
  result.science_seeing = judged.seeing[Science];
  result.template_seeing = judged.seeing[Template];
  result.substamps = static_cast<int>(output->used.size());
  result.difference_sigma = summary.image.clipped.difference.deviation;
  result.predicted_sigma = summary.image.clipped.noise.mean;
  result.poor_fit = judged.diagnosis.poor_fit;
  result.warnings = std::move(judged.diagnosis.warnings);
  result.notes.insert(result.notes.end(), judged.notes.begin(), judged.notes.end());
  return result;
}

}  // namespace reprise
