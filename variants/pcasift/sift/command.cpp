#include "variants/pcasift/sift/command.hpp"

#include "harness/observed_backend.hpp"
#include "support/host_device.hpp"
#include "variants/pcasift/sift/workload.hpp"
#include "variants/pcasift/tool/feature_files.hpp"

namespace reprise::pcasift {
namespace {

Path images_of(const InputRequest& request) {
  if (!request.files.empty()) return request.files.at("images");
  InputRequest generated = request;
  generated.folder /= "images";
  if (std::filesystem::create_directories(generated.folder)) PcaSiftWorkload::generate(generated);
  return generated.folder;
}

class FeaturesCommand final : public BatchCommand {
 public:
  explicit FeaturesCommand(const InputRequest& request)
      : images_(photographs_in({images_of(request)})),
        extractor_(
            {.projection = request.files.contains("projection") ? request.files.at("projection") : ""}) {}

  [[nodiscard]] std::vector<std::vector<Path>> parts() const override {
    std::vector<std::vector<Path>> groups(pieces(images_.size(), most_images_in_group));
    for (std::size_t k = 0; k < images_.size(); ++k) groups[k % groups.size()].push_back(images_[k]);
    return groups;
  }

  void run(const CommandJob& job) override {
    Extractor extractor = extractor_.with_backend(
        observed_backend<PcaSift>(job, {.digest = PcaSiftWorkload::digest, .check = PcaSiftWorkload::check}));
    const FeaturePlan plan = plan_feature_files(job.inputs, job.out_folder, /*format=*/"");
    Outputs outputs;
    for (const FeatureOutcome& outcome :
         write_feature_files(plan.jobs, plan.are_arrays, extractor, outputs)) {
      if (!outcome.failure.empty()) throw InputError(outcome.failure);
    }
  }

 private:
  std::vector<Path> images_;
  Extractor extractor_;
};

}  // namespace

std::unique_ptr<BatchCommand> open_features_command(const InputRequest& request) {
  return std::make_unique<FeaturesCommand>(request);
}

}  // namespace reprise::pcasift
