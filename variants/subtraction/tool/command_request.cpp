#include "variants/subtraction/tool/command_request.hpp"

#include <algorithm>

#include "variants/subtraction/engine/settings.hpp"

namespace reprise::subtraction {

// The benchmark and the library keep HOTPANTS's defaults. Here those are only where the planning starts.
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

SubtractRequest command_request(const Parameters& parameters,
                                const std::function<bool(const std::string&)>& was_given, const Path& centres,
                                const std::array<std::string, 2>& noises,
                                const std::array<std::string, 2>& masks) {
  SubtractRequest request;
  request.options = options_of(parameters);
  request.masks_cosmic_rays = parameters.text("cosmic_rays") == "mask";
  for (const Side side : {Template, Science}) {
    request.exposures[side] = exposure_request(parameters, side, "");
    request.exposures[side].noise = noises[side];
    request.exposures[side].mask = masks[side];
  }
  request.adapts = {.kernel_width = was_given("kernel_width"),
                    .substamp_width = was_given("substamp_width"),
                    .kernel_order = was_given("kernel_order"),
                    .background_order = was_given("background_order"),
                    .threshold = was_given("threshold"),
                    .noise = std::ranges::any_of(request.exposures, [](const ExposureRequest& exposure) {
                      return exposure.gain || !exposure.noise.empty();
                    })};
  if (!centres.empty()) {
    request.options.centres = read_positions(centres);
    request.options.search = false;
    request.other_inputs = {centres};
  }
  return request;
}

SubtractReport subtract_frame(SubtractRequest request, PreparedTemplates& templates, Outputs& outputs) {
  request.prepared_template = timed_as(
      Activity::Reading, [&] { return templates.get(request.exposures[Template], request.digest_of); });
  return subtract_files(request, outputs);
}

}  // namespace reprise::subtraction
