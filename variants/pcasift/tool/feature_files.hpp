// From many photographs to a file of features for each.
#pragma once

#include "support/outputs.hpp"
#include "variants/pcasift/tool/extractor.hpp"

namespace reprise::pcasift {

/// The most images that one worker of a batch takes at a time.
constexpr std::size_t most_images_in_group = 32;

struct FeatureJob {
  Path image;
  Path out;
};

struct FeaturePlan {
  std::vector<FeatureJob> jobs;
  Path folder;              ///< It is empty if the user named the one output.
  bool are_arrays = false;  ///< Otherwise they are key files.
};

/// One image that is named by itself may have `out` as its file; otherwise `out` is a folder. `format` is
/// "key", "npy" or empty. Throws InputError.
FeaturePlan plan_feature_files(const std::vector<Path>& names, const Path& out, const std::string& format);

struct FeatureOutcome {
  FeatureJob job;
  std::string failure;  ///< Names the file. Empty if it was done.
  int width = 0;
  int height = 0;
  std::size_t keypoints = 0;
  std::vector<std::string> notes;
};

/// Gives an outcome for each job. One that fails stops no other. Small images are extracted together, as a
/// GPU needs many to fill it.
std::vector<FeatureOutcome> write_feature_files(std::span<const FeatureJob> jobs, bool as_arrays,
                                                Extractor& extractor, Outputs& outputs);

}  // namespace reprise::pcasift
