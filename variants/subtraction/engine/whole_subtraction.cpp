#include "variants/subtraction/engine/whole_subtraction.hpp"

#include <algorithm>

#include "support/activity.hpp"
#include "variants/subtraction/engine/settings.hpp"
#include "variants/subtraction/passes/pixels.hpp"

namespace reprise::subtraction {
namespace {

void restore_scale(Difference& output, const Options& options, const std::array<Decoding, 2>& decodings) {
  Summary& summary = output.summary;
  const Side matched = opposite(summary.convolved());
  summary.kernel_sum *= decodings[summary.convolved()].factor / decodings[matched].factor;
  const double factor = 1 / decodings[options.units.value_or(matched)].factor;
  if (factor == 1) return;
  const OutputPlanes planes = output.planes();
  for (float* pixels : {planes.difference, planes.noise, planes.convolved}) {
    if (pixels != nullptr) output.workspace.each(output.view().size(), Rescale{pixels, factor, options.fill});
  }
  PerStatistic<Clipped>& all = summary.image.clipped;
  for (Clipped* clipped : {&all.difference, &all.noise, &all.flagged_difference, &all.flagged_noise}) {
    clipped->mean *= factor;
    if (clipped->count > 1) clipped->deviation *= factor;
  }
}

}  // namespace

// The benchmark and ImageSubtractor keep HOTPANTS's defaults. Here those are only where the planning starts.
std::vector<ParameterSpec> subtract_parameters() {
  std::vector<ParameterSpec> specs = concatenate(
      {fit_parameters(),
       {choice("cosmic_rays", "what to do with pixels that are sharper than any star", {"mask", "keep"})},
       detector_parameters()});
  const auto spec = [&](const char* name) -> ParameterSpec& {
    return *std::ranges::find(specs, name, &ParameterSpec::name);
  };
  spec("units").default_value = "science";
  spec("kernel_width").description += "; unless given, it grows with the seeing";
  spec("substamp_width").description += "; unless given, it grows with the seeing";
  spec("kernel_order").description += "; unless given, it follows the stars";
  spec("threshold").description += "; unless given, fainter stars serve where there are few";
  return specs;
}

GivenSettings given_settings(const Parameters& parameters,
                             const std::function<bool(const std::string&)>& was_given, bool has_noise_image) {
  return {.kernel_width = was_given("kernel_width"),
          .substamp_width = was_given("substamp_width"),
          .kernel_order = was_given("kernel_order"),
          .background_order = was_given("background_order"),
          .threshold = was_given("threshold"),
          .noise = has_noise_image || given_detector(parameters, Science).gain ||
                   given_detector(parameters, Template).gain};
}

RunPipeline pipeline_of(const Backend<Subtraction>& backend) {
  return [backend](const Pair& pair) {
    const ActivityScope activity(backend.gpu ? Activity::Gpu : Activity::Cpu);
    return std::move(Engine<Subtraction>(pair, backend).run());
  };
}

double one_core_seconds(const Geometry& geometry) {
  constexpr double seconds_per_pixel = 5e-8;
  constexpr double seconds_per_tap = 8e-11;

  return static_cast<double>(geometry.pixels()) * (seconds_per_pixel + seconds_per_tap * geometry.taps());
}

void finish_for_user(JudgedDifference& result, const Options& options,
                     const std::array<Decoding, 2>& decodings) {
  restore_scale(result.output, options, decodings);
  if (const std::string warning = why_noise_misleads(result.output.summary);
      !warning.empty() && !result.diagnosis.poor_fit)
    result.diagnosis.warnings.push_back(warning);
}

}  // namespace reprise::subtraction
