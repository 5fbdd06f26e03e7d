#include <fmt/format.h>

#include <limits>
#include <reprise/subtraction.hpp>

#include "harness/device/array_reader.hpp"
#include "harness/device/elements.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/subtraction/engine/prepared_exposure.hpp"
#include "variants/subtraction/engine/settings.hpp"
#include "variants/subtraction/engine/whole_subtraction.hpp"
#include "variants/subtraction/library/output_images.hpp"
#include "variants/subtraction/model/job.hpp"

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

// Only a band is held as doubles.
HostArray<std::uint16_t> mask_from(ArrayReader& reader, const ArrayView& plane) {
  constexpr std::int64_t band_rows = 256;
  HostArray<std::uint16_t> mask(element_count(plane));
  for (std::int64_t top = 0; top < plane.shape[0]; top += band_rows) {
    const ArrayView band = sliced(plane, 0, top, std::min(band_rows, plane.shape[0] - top));
    const auto* const values =
        static_cast<const double*>(reader.place(band, ElementType::Float64, Processor::cpu()).data);
    std::uint16_t* const flags = &mask[top * plane.shape[1]];
    const std::int64_t count = element_count(band);
#pragma omp parallel for
    for (std::int64_t k = 0; k < count; ++k) flags[k] = user_mask_flags(values[k]);
  }
  return mask;
}

}  // namespace

struct TemplateSubtractor::State {
  // It reuses the pages of `image`, if that has any.
  Exposure load(const Frame& frame, Side side, Image<float> image, RunInfo& info) {
    const std::string name = fmt::format("the {} image", name_of(side));
    const ArrayView pixels = checked_plane(frame.pixels, name, shape);
    shape = pixels.shape;
    const auto width = static_cast<int>(shape[1]);
    const auto height = static_cast<int>(shape[0]);
    make_geometry(width, height, options);  // It refuses an image that is too small.
    constexpr double bytes_per_pixel =
        22;  // The pair, the template's original, the difference, its noise and its mask.
    require_memory(bytes_per_pixel * width * height, "cut the images into parts");
    reader.require_single_precision(pixels, name);
    Exposure exposure{.image = image.pixels.empty() ? Image<float>(width, height) : std::move(image)};
    reader.copy_to_host(pixels, ElementType::Float32, exposure.image.pixels.data());
    if (frame.noise) {
      exposure.noise.resize(exposure.image.pixels.size());
      reader.copy_to_host(checked_plane(*frame.noise, name + "'s noise", shape), ElementType::Float32,
                          exposure.noise.data());
    }
    if (frame.mask) exposure.mask = mask_from(reader, checked_plane(*frame.mask, name + "'s mask", shape));
    const EngineTimer timer(info);
    decodings[side] = describe_exposure(exposure,
                                        {.name = name,
                                         .given = given_detector(parameters, side),
                                         .header = lookup_in(frame.header),
                                         .largest_storable = largest_storable(pixels.type)},
                                        info.notes);
    return exposure;
  }

  std::optional<Processor> processor;
  Settings given;
  Parameters parameters;
  Options options;
  ArrayReader reader;
  std::vector<std::int64_t> shape;
  std::array<Decoding, 2> decodings;
  std::unique_ptr<PreparedExposure> prepared;
  RunInfo preparation;  // The first run counts its time.
  std::optional<int> gpu_of_template;
  bool template_has_noise = false;
  Image<float> spare_science;
};

TemplateSubtractor::TemplateSubtractor(const Frame& template_image, std::optional<Processor> processor,
                                       const Settings& settings)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.processor = processor;
  state.given = settings;
  state.parameters = parse_settings(subtract_parameters(), settings);
  state.options = options_of(state.parameters);
  state.gpu_of_template = template_image.pixels.gpu;
  state.template_has_noise = template_image.noise.has_value();
  Exposure exposure = state.load(template_image, Template, {}, state.preparation);
  const EngineTimer timer(state.preparation);
  state.prepared = std::make_unique<PreparedExposure>(std::move(exposure), std::make_shared<SpareCopies>());
}

TemplateSubtractor::TemplateSubtractor(TemplateSubtractor&&) noexcept = default;
TemplateSubtractor& TemplateSubtractor::operator=(TemplateSubtractor&&) noexcept = default;
TemplateSubtractor::~TemplateSubtractor() = default;

TemplateSubtractor::Result TemplateSubtractor::run(const Frame& science,
                                                   const ImageSubtractor::Images& copies) {
  State& state = *state_;
  Result result;
  result.engine_s = std::exchange(state.preparation.engine_s, 0);
  Pair pair{.options = state.options};
  pair.exposures[Science] = state.load(science, Science, std::exchange(state.spare_science, {}), result);
  pair.exposures[Template] = state.prepared->lend();
  result.notes.insert(result.notes.end(), state.preparation.notes.begin(), state.preparation.notes.end());

  const Stopwatch watch;
  ProcessorChoice<Subtraction> choice(state.processor,
                                      science.pixels.gpu ? science.pixels.gpu : state.gpu_of_template);
  const RunPipeline run = [&](const Pair& planned) {
    return choice.run(one_core_seconds(pair), gpu_start_s, result, [&](Processor processor) {
      return std::move(Engine<Subtraction>(planned, processor).run());
    });
  };
  const GivenSettings given = given_settings(
      state.parameters, [&](const std::string& name) { return state.given.contains(name); },
      state.template_has_noise || science.noise);
  JudgedDifference judged = subtract_adaptively(pair, given, state.parameters.text("cosmic_rays") == "mask",
                                                run, &state.prepared->survey);
  finish_for_user(judged, pair.options, state.decodings);
  result.engine_s += watch.seconds();
  state.prepared->take_back(pair.exposures[Template]);
  state.spare_science = std::move(pair.exposures[Science].image);

  const auto output = std::make_shared<Difference>(std::move(judged.output));
  copy_wanted_images(*output, copies, science.pixels.gpu, state.reader);
  const Summary& summary = output->summary;
  result.storage = output;
  result.difference = output->difference.pixels;
  result.noise = output->noise.pixels;
  result.mask = output->mask.pixels;
  result.kernel_sum = summary.kernel_sum;
  result.template_was_convolved = summary.convolved() == Template;
  result.kernel_order = pair.options.kernel.order;
  result.kernel_width = 2 * pair.options.kernel.half_width + 1;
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
