#include <fmt/format.h>

#include "cli/batch.hpp"
#include "cli/extraction.hpp"
#include "harness/results/json.hpp"
#include "support/staged_file.hpp"
#include "support/text.hpp"
#include "variants/pcasift/tool/feature_files.hpp"

namespace reprise::cli {
namespace {

using namespace pcasift;

class FindFeatures : public Command {
 public:
  Description describe() override {
    std::vector<Option> options{
        {"images", &images_, images_help, true},
        {"--out", &out_, "A folder; or for one image, a file such as a.key or a.npy", true},
        {"--format", &format_, "For a folder: key, which is Lowe and Ke's text, or npy (key)"},
        {"--json", &json_, "Give the counts as JSON"}};
    batch_.add_to(options);
    extraction_.add_to(options);
    return {"features", "Write the PCA-SIFT keypoints and descriptors of photographs",
            "reprise features photos/ --out keys/", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    const Extractor extractor = extraction_.start();
    const FeaturePlan files = plan_feature_files({images_.begin(), images_.end()}, out_, lower_case(format_));
    if (files.folder.empty() && Destination(out_).descriptor == STDOUT_FILENO) console_ = stderr;
    BatchPlan plan{.unit = "image", .folder = files.folder, .most_in_group = most_images_in_group};
    for (const auto& [image, out] : files.jobs)
      plan.jobs.push_back({{image, extraction_.projection()}, {out}});
    plan.work = [&](std::span<const JobFiles> jobs, const BatchPlace& place, Outputs& own_outputs) {
      return extract(jobs, files.are_arrays, extractor.in_batch(place), own_outputs);
    };
    plan.report = [&](const JobFiles& job, const JobOutcome& outcome) { record(job, outcome); };
    variant_ = extractor.variant();
    const int status = batch_.run(plan, *this, extraction_.backend());
    if (json_)
      fmt::print(console_, "{}",
                 to_text({{"images", done_}, {"kept", kept_}, {"failed", failed_}, {"variant", variant_}}));
    return status;
  }

 private:
  static std::vector<JobOutcome> extract(std::span<const JobFiles> files, bool as_arrays, Extractor extractor,
                                         Outputs& own_outputs) {
    std::vector<FeatureJob> jobs;
    for (const JobFiles& job : files) jobs.push_back({job.inputs.front(), job.outputs.front()});
    std::vector<JobOutcome> outcomes;
    for (const FeatureOutcome& found : write_feature_files(jobs, as_arrays, extractor, own_outputs)) {
      JobOutcome& outcome = outcomes.emplace_back(JobOutcome{.failure = found.failure});
      outcome.record = {{"file", found.job.image.string()},
                        {"keypoints", found.keypoints},
                        {"notes", found.notes},
                        {"width", found.width},
                        {"height", found.height},
                        {"out", found.job.out.string()},
                        {"variant", extractor.variant()}};
      for (const auto& notes : {extractor.notes, found.notes}) {
        for (const std::string& note : notes) outcome.messages.push_back("note: " + note);
      }
    }
    return outcomes;
  }

  void record(const JobFiles& job, const JobOutcome& outcome) {
    const std::string file = job.inputs.front();
    const std::string out = job.outputs.front();
    if (outcome.was_kept) {
      kept_.push_back({{"file", file}, {"out", out}});
    } else if (!outcome.failure.empty()) {
      failed_.push_back({{"file", file}, {"reason", outcome.failure}});
    } else if (json_) {
      done_.push_back(outcome.record);
      variant_ = outcome.record["variant"];
    } else {
      fmt::print(console_, "{}: {} keypoints, in {}\n", file, outcome.record["keypoints"].dump(), out);
    }
  }

  Arguments images_;
  std::string out_;
  std::string format_;
  bool json_ = false;
  Batch batch_;
  ExtractionOptions extraction_{/*takes_many_gpus=*/true};
  std::FILE* console_ = stdout;
  std::string variant_;
  Json kept_ = Json::array();
  Json done_ = Json::array();
  Json failed_ = Json::array();
};

}  // namespace

std::unique_ptr<Command> features_command() { return std::make_unique<FindFeatures>(); }

}  // namespace reprise::cli
