#include <fmt/format.h>

#include "cli/common.hpp"
#include "cli/extraction.hpp"
#include "harness/results/json.hpp"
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
    extraction_.add_to(options);
    return {"features", "Write the PCA-SIFT keypoints and descriptors of photographs",
            "reprise features photos/ --out keys/", options};
  }

  int execute(const Arguments& /*command_line*/) override {
    Extractor extractor = extraction_.start();
    extraction_.protect_inputs(outputs);
    const auto jobs =
        plan_feature_files({images_.begin(), images_.end()}, out_, lower_case(format_), outputs);
    write_feature_files(jobs, extractor, [&](const FeatureOutcome& outcome) { record(outcome); });
    for (const std::string& note : extractor.notes) say("note: " + note);
    if (json_)
      fmt::print(outputs.console(), "{}",
                 to_text({{"images", done_}, {"failed", failed_}, {"variant", extractor.variant()}}));
    if (failed_.empty()) return exit_ok;
    if (jobs.size() > 1) say(fmt::format("{} of the {} images were done.", done_.size(), jobs.size()));
    return exit_bad_input;
  }

 private:
  void record(const FeatureOutcome& outcome) {
    const std::string file = outcome.job.image;
    const std::string out = outcome.job.out;
    if (!outcome.failure.empty()) {
      say("reprise: " + outcome.failure);
      failed_.push_back({{"file", file}, {"reason", outcome.failure}});
      return;
    }
    done_.push_back({{"file", file},
                     {"keypoints", outcome.keypoints},
                     {"notes", outcome.notes},
                     {"width", outcome.width},
                     {"height", outcome.height},
                     {"out", out}});
    if (!json_) fmt::print(outputs.console(), "{}: {} keypoints, in {}\n", file, outcome.keypoints, out);
    for (const std::string& note : outcome.notes) say("note: " + note);
  }

  Arguments images_;
  std::string out_;
  std::string format_;
  bool json_ = false;
  ExtractionOptions extraction_;
  Json done_ = Json::array();
  Json failed_ = Json::array();
};

}  // namespace

std::unique_ptr<Command> features_command() { return std::make_unique<FindFeatures>(); }

}  // namespace reprise::cli
