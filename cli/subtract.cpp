#include "cli/subtract.hpp"

#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/solving.hpp"
#include "harness/digest.hpp"
#include "harness/results/json.hpp"
#include "harness/run/build_info.hpp"
#include "variants/subtraction/engine/settings.hpp"

namespace reprise::cli {
namespace {

using namespace subtraction;

Json describe_outcome(const SubtractReport& report) {
  const RegionFit& fit = report.regions.front();
  const PerStatistic<Clipped>& clipped = fit.summary.image.clipped;
  return {{"kernel_sum", fit.summary.kernel_sum},
          {"convolved", name_of(fit.summary.convolved())},
          {"kernel_order", report.kernel.order},
          {"kernel_width", 2 * report.kernel.half_width + 1},
          {"science_seeing", report.seeing[Science]},
          {"template_seeing", report.seeing[Template]},
          {"substamps", fit.substamps},
          {"difference_sigma", clipped.difference.deviation},
          {"predicted_sigma", clipped.noise.mean},
          {"poor_fit", report.poor_fit},
          {"variant", report.variant},
          {"warnings", report.warnings},
          {"notes", report.notes}};
}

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

class Subtract : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"science", &images_[Science], "A FITS image; add [N] or [NAME] to pick an extension", true},
        {"template", &images_[Template], "A FITS image of the same shape, aligned with it", true},
        {"--out", &out_, "Where to write science minus template", true},
        {"--noise-out", &noise_out_, "Where to write its noise"},
        {"--mask-out", &mask_out_, "Where to write its mask"},
        {"--convolved-out", &convolved_out_, "Where to write the convolved image"},
        {"--science-noise", &noises_[Science], "Its standard deviations, in place of the gain's model"},
        {"--template-noise", &noises_[Template], "Likewise"},
        {"--science-mask", &masks_[Science], "Non-zero where a pixel is bad"},
        {"--template-mask", &masks_[Template], "Likewise"},
        {"--centres", &centres_, "Lines of 'x y', from 1: stars to fit, in place of a search"},
        {"--json", &json_, "Print the outcome for programs"}};
    backend_.add_to(options, Subtraction::name);
    parameters_.add_to(options);
    return {"subtract", "Subtract a template from a science image",
            "reprise subtract new.fits reference.fits --out difference.fits", options};
  }

  int execute(const Arguments& command_line) override {
    request_.backend = backend_.apply<Subtraction>();
    const Parameters parameters = parameters_.parse();
    request_.options = options_of(parameters);
    request_.masks_cosmic_rays = parameters.text("cosmic_rays") == "mask";
    for (const Side side : {Template, Science}) {
      request_.exposures[side] = exposure_request(parameters, side, images_[side]);
      request_.exposures[side].noise = noises_[side];
      request_.exposures[side].mask = masks_[side];
    }
    request_.adapts = {.kernel_width = parameters_.was_given("kernel_width"),
                       .substamp_width = parameters_.was_given("substamp_width"),
                       .kernel_order = parameters_.was_given("kernel_order"),
                       .background_order = parameters_.was_given("background_order"),
                       .threshold = parameters_.was_given("threshold"),
                       .noise = std::ranges::any_of(request_.exposures, [](const ExposureRequest& exposure) {
                         return exposure.gain || !exposure.noise.empty();
                       })};
    if (!centres_.empty()) {
      request_.options.centres = read_positions(centres_);
      request_.options.search = false;
      request_.other_inputs = {centres_};
    }
    request_.products = {
        .difference = out_, .noise = noise_out_, .mask = mask_out_, .convolved = convolved_out_};
    add_provenance(request_, command_line);

    const SubtractReport report = subtract_files(request_, outputs);
    say_report(report, json_);
    if (json_) fmt::print(outputs.console(), "{}", to_text(describe_outcome(report)));
    return exit_ok;
  }

 private:
  SubtractRequest request_;
  BackendOptions backend_;
  ParameterOptions parameters_{subtract_parameters()};
  std::array<std::string, 2> images_;
  std::array<std::string, 2> noises_;
  std::array<std::string, 2> masks_;
  std::string out_;
  std::string noise_out_;
  std::string mask_out_;
  std::string convolved_out_;
  std::string centres_;
  bool json_ = false;
};

}  // namespace

void add_provenance(SubtractRequest& request, const std::vector<std::string>& command_line) {
  request.version = revision().version;
  request.command = command_line;
  request.digest_of = [](const Path& input) { return Digest().add_file(input).hex(); };
}

void say_report(const SubtractReport& report, bool quiet) {
  if (!quiet) {
    for (const std::string& note : report.notes) say("note: " + note);
    for (const RegionFit& fit : report.regions) {
      say(
          fmt::format("Convolved the {} image ({}): kernel sum {:.4f} from {}; the difference "
                      "scatters by {:.4g}.",
                      name_of(fit.summary.convolved()), report.variant, fit.summary.kernel_sum,
                      fit.substamps > 0 ? fmt::format("{} substamps", fit.substamps) : "the stored solution",
                      fit.summary.image.clipped.difference.deviation));
    }
  }
  for (const std::string& warning : report.warnings) say("WARNING: " + warning);
}

std::unique_ptr<Command> subtract_command() { return std::make_unique<Subtract>(); }

}  // namespace reprise::cli
