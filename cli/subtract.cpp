#include "cli/subtract.hpp"

#include <fmt/format.h>

#include "cli/batch.hpp"
#include "cli/common.hpp"
#include "cli/solving.hpp"
#include "harness/digest.hpp"
#include "harness/results/json.hpp"
#include "harness/run/build_info.hpp"
#include "support/text.hpp"
#include "variants/subtraction/tool/command_request.hpp"
#include "variants/subtraction/tool/pair_list.hpp"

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

class Subtract : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"images", &images_,
         "The science image and its template, in FITS, of one shape and aligned; or with --template, any "
         "number of science images. Add [N] or [NAME] to pick an extension"},
        {"--template", &template_, "The template for all of the images"},
        {"--pairs", &pairs_,
         "A list with a science image and its template on each line; - reads lines as they come"},
        {"--out", &out_,
         "Where to write science minus template. With --template or --pairs, this and the next three are "
         "folders",
         true},
        {"--noise-out", &noise_out_, "Where to write its noise"},
        {"--mask-out", &mask_out_, "Where to write its mask"},
        {"--convolved-out", &convolved_out_, "Where to write the convolved image"},
        {"--science-noise", &noises_[Science], "Its standard deviations, in place of the gain's model"},
        {"--template-noise", &noises_[Template], "Likewise"},
        {"--science-mask", &masks_[Science], "Non-zero where a pixel is bad"},
        {"--template-mask", &masks_[Template], "Likewise"},
        {"--centres", &centres_, "Lines of 'x y', from 1: stars to fit, in place of a search"},
        {"--json", &json_, "Print the outcome for programs"}};
    batch_.add_to(options);
    backend_.add_to(options, Subtraction::name);
    parameters_.add_to(options);
    return {"subtract", "Subtract a template from a science image",
            "reprise subtract new.fits reference.fits --out difference.fits", options};
  }

  int execute(const Arguments& command_line) override {
    if (!template_.empty() || !pairs_.empty()) return subtract_many();
    if (images_.size() != 2 || batch_.is_asked_for())
      throw InputError(images_.size() < 2
                           ? "name a science image and its template (see --help)"
                           : "for a batch, name the template with --template, or give --pairs");
    complete_request();
    request_.exposures[Science].image = images_[0];
    request_.exposures[Template].image = images_[1];
    request_.products = {
        .difference = out_, .noise = noise_out_, .mask = mask_out_, .convolved = convolved_out_};
    add_provenance(request_, command_line);

    const SubtractReport report = subtract_files(request_, outputs);
    say_report(report, json_);
    if (json_) fmt::print(outputs.console(), "{}", to_text(describe_outcome(report)));
    return exit_ok;
  }

 private:
  int subtract_many() {
    require_batch_options();
    complete_request();
    BatchPlan plan{.unit = "frame", .folder = out_};
    std::optional<PairList> list;
    if (!pairs_.empty())
      plan_pairs(list.emplace(pairs_, [](const std::string& note) { say("note: " + note); }), plan);
    for (const std::string& frame : images_) plan.jobs.push_back(files_of({frame, template_, ""}));
    for (const std::string& folder : output_folders()) make_folder(folder);
    plan.work = [&](std::span<const JobFiles> jobs, const BatchPlace& place, Outputs& own_outputs) {
      return std::vector{subtract_in_batch(jobs.front(), place, own_outputs)};
    };
    plan.report = [&](const JobFiles& job, const JobOutcome& outcome) {
      if (json_) print_json_line(job, outcome);
    };
    return batch_.run(plan, *this, backend_);
  }

  void require_batch_options() const {
    if (!pairs_.empty() && (!template_.empty() || !images_.empty()))
      throw InputError("--pairs lists the images and their templates, so name no others");
    if (pairs_.empty() && images_.empty())
      throw InputError("name the images from which to subtract the template");
    if (!noises_[Science].empty() || (!pairs_.empty() && !noises_[Template].empty()))
      throw InputError(
          "one noise image cannot serve different exposures; put each in an extension of its own exposure's "
          "file");
    for (const std::string& folder : output_folders()) {
      if (!names_a_folder(folder) && (folder == "-" || matches_glob("*.fit*", Path(folder).filename())))
        throw InputError(folder + ": each frame gets a file of its own, so name a folder");
    }
    if (!template_.empty())
      static_cast<void>(FitsReader(template_));  // Otherwise every frame would fail in turn.
  }

  [[nodiscard]] Arguments output_folders() const {
    Arguments folders{out_};
    for (const std::string& folder : {noise_out_, mask_out_, convolved_out_}) {
      if (!folder.empty()) folders.push_back(folder);
    }
    return folders;
  }

  [[nodiscard]] JobFiles files_of(const ListedPair& pair) const {
    JobFiles files{.inputs = {pair.science, pair.reference, noises_[Template], masks_[Science],
                              masks_[Template], centres_}};
    for (const Path folder : output_folders())
      files.outputs.push_back(folder / (pair.name.empty() ? difference_name(pair.science) : pair.name));
    return files;
  }

  void plan_pairs(PairList& list, BatchPlan& plan) {
    outputs.protect(pairs_);
    const auto next = [this, &list]() -> std::optional<JobFiles> {
      const std::optional<ListedPair> pair = list.next();
      return pair ? std::optional(files_of(*pair)) : std::nullopt;
    };
    if (list.is_stream()) {
      plan.arrivals = next;
      return;
    }
    for (bool has_more = true; has_more;) {
      try {
        std::optional<JobFiles> job = next();
        has_more = job.has_value();
        if (job) plan.jobs.push_back(std::move(*job));
      } catch (const InputError& error) {
        plan.failures.emplace_back(error.what());
      }
    }
    if (plan.jobs.empty())
      throw InputError(plan.failures.empty() ? pairs_ + ": lists no pair" : plan.failures.front());
  }

  [[nodiscard]] JobOutcome subtract_in_batch(const JobFiles& job, const BatchPlace& place,
                                             Outputs& own_outputs) const {
    SubtractRequest request = request_;
    request.backend = request_.backend.in_batch(place);
    request.exposures[Science].image = job.inputs[0];
    request.exposures[Template].image = job.inputs[1];
    const auto within = [&](const Path& folder) {
      return folder.empty() ? folder : folder / job.outputs[0].filename();
    };
    request.products = {.difference = within(out_),
                        .noise = within(noise_out_),
                        .mask = within(mask_out_),
                        .convolved = within(convolved_out_)};
    add_provenance(request, single_command(job));

    const SubtractReport report = subtract_frame(std::move(request), templates_, own_outputs);
    JobOutcome outcome{.record = {{"template", job.inputs[1].string()}}};
    outcome.record.update(describe_outcome(report));
    for (const std::string& note : json_ ? Arguments() : report.notes)
      outcome.messages.push_back("note: " + about(job, note));
    for (const std::string& warning : report.warnings)
      outcome.messages.push_back("WARNING: " + about(job, warning));
    return outcome;
  }

  // A header records the command that would make that one difference, and not the whole night's names.
  [[nodiscard]] Arguments single_command(const JobFiles& job) const {
    Arguments command{"reprise", "subtract", job.inputs[0], job.inputs[1], "--out", job.outputs[0]};
    for (const auto& [name, values] : options_that_shape_outputs(*this)) {
      command.push_back(name);
      command.insert(command.end(), values.begin(), values.end());
    }
    return command;
  }

  void complete_request() {
    const BackendChoice<Subtraction> backend = backend_.apply<Subtraction>();
    const auto was_given = [&](const std::string& name) { return parameters_.was_given(name); };
    request_ = command_request(parameters_.parse(), was_given, centres_, noises_, masks_);
    request_.backend = backend;
  }

  SubtractRequest request_;
  Batch batch_;
  mutable PreparedTemplates templates_;
  BackendOptions backend_{/*takes_many_gpus=*/true};
  ParameterOptions parameters_{subtract_parameters()};
  Arguments images_;
  std::string template_;
  std::string pairs_;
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
