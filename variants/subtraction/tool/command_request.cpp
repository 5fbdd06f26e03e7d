#include "variants/subtraction/tool/command_request.hpp"

#include "harness/device/file_work.hpp"
#include "variants/subtraction/engine/settings.hpp"

namespace reprise::subtraction {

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
  request.adapts =
      given_settings(parameters, was_given, !noises[Science].empty() || !noises[Template].empty());
  if (!centres.empty()) {
    request.options.centres = read_positions(centres);
    request.options.search = false;
    request.other_inputs = {centres};
  }
  return request;
}

SubtractReport subtract_frame(SubtractRequest request, PreparedTemplates& templates, Outputs& outputs) {
  request.prepared_template = file_work(
      Activity::Reading, [&] { return templates.get(request.exposures[Template], request.digest_of); });
  return subtract_files(request, outputs);
}

}  // namespace reprise::subtraction
