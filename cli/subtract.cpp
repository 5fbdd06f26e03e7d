#include "cli/subtract.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "cli/common.hpp"
#include "support/errors.hpp"
#include "variants/subtraction/parameters.hpp"

namespace reprise::cli {
namespace {

using namespace subtraction;

std::string option_name(std::string parameter) {
  std::ranges::replace(parameter, '_', '-');
  return "--" + parameter;
}

Json describe_outcome(const SubtractReport& report) {
  const RegionFit& fit = report.regions.front();
  const PerStatistic<Clipped>& clipped = fit.summary.image.clipped;
  return {{"kernel_sum", fit.summary.kernel_sum},
          {"convolved", name_of(fit.summary.convolved())},
          {"kernel_order", report.kernel_order},
          {"substamps", fit.substamps},
          {"difference_sigma", clipped.difference.deviation},
          {"predicted_sigma", clipped.noise.mean},
          {"poor_fit", report.poor_fit},
          {"variant", report.variant},
          {"warnings", report.warnings},
          {"notes", report.notes}};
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
        {"--variant", &request_.variant, "As `list subtraction` shows (the one that finishes first)"},
        {"--threads", Bounded<int>{&threads_, 1, 4096}, "For the variants that use several (all)"},
        {"--device", Bounded<int>{&request_.device, 0, 255}, "Which GPU (0)"},
        {"--json", &json_, "Print the outcome for programs"}};
    for (const ParameterSpec& spec : detector_parameters()) specs_.push_back(spec);
    for (const ParameterSpec& spec : specs_) {
      const std::string choices = spec.numbers == Numbers::None ? ": " + spec.accepted() : "";
      options.push_back({option_name(spec.name), &given_[spec.name],
                         fmt::format("{}{} ({})", spec.description, choices, to_string(spec.standard))});
    }
    return {"subtract", "Subtract a template from a science image",
            "reprise subtract new.fits reference.fits --out difference.fits", options};
  }

  int execute(const Arguments& command_line) override {
    Parameters parameters = standard_values(specs_);
    for (ParameterSpec spec : specs_) {
      const std::string name = std::exchange(spec.name, option_name(spec.name));
      if (!given_[name].empty()) parameters.values[name] = spec.parse(given_[name]);
    }
    request_.options = options_of(parameters);
    request_.may_lower_kernel_order = given_["kernel_order"].empty();
    for (const Side side : {Template, Science}) {
      request_.exposures[side] = exposure_request(parameters, side, images_[side]);
      request_.exposures[side].noise = noises_[side];
      request_.exposures[side].mask = masks_[side];
    }
    if (!centres_.empty()) {
      request_.options.centres = read_positions(centres_);
      request_.options.search = false;
      request_.other_inputs = {centres_};
    }
    request_.products = {
        .difference = out_, .noise = noise_out_, .mask = mask_out_, .convolved = convolved_out_};
    request_.command = command_line;
    if (threads_ > 0) omp_set_num_threads(threads_);

    const SubtractReport report = subtract_files(request_);
    say_report(report, json_);
    if (json_) fmt::print("{}", to_text(describe_outcome(report)));
    return exit_ok;
  }

 private:
  SubtractRequest request_;
  std::vector<ParameterSpec> specs_ = fit_parameters();
  std::map<std::string, std::string> given_;
  std::array<std::string, 2> images_;
  std::array<std::string, 2> noises_;
  std::array<std::string, 2> masks_;
  std::string out_;
  std::string noise_out_;
  std::string mask_out_;
  std::string convolved_out_;
  std::string centres_;
  int threads_ = 0;
  bool json_ = false;
};

}  // namespace

void say_report(const SubtractReport& report, bool quiet) {
  if (!quiet) {
    for (const std::string& note : report.notes) say("note: " + note);
    for (const RegionFit& fit : report.regions) {
      say(
          fmt::format("Convolved the {} image ({}): kernel sum {:.4f} from {} substamps; the difference "
                      "scatters by {:.4g}.",
                      name_of(fit.summary.convolved()), report.variant, fit.summary.kernel_sum, fit.substamps,
                      fit.summary.image.clipped.difference.deviation));
    }
  }
  for (const std::string& warning : report.warnings) say("WARNING: " + warning);
}

std::unique_ptr<Command> subtract_command() { return std::make_unique<Subtract>(); }

}  // namespace reprise::cli
