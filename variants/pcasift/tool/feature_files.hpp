// From many photographs to a file of features for each.
#pragma once

#include <functional>

#include "support/outputs.hpp"
#include "variants/pcasift/tool/extractor.hpp"

namespace reprise::pcasift {

struct FeatureJob {
  Path image;
  Path out;
  bool is_array = false;  ///< Otherwise it is a key file.
};

/// One image that is named by itself may have `out` as its file; otherwise `out` is a folder, which is made.
/// `format` is "key", "npy" or empty. Throws InputError if two outputs would share a name, or one would
/// replace a file of another kind.
std::vector<FeatureJob> plan_feature_files(const std::vector<Path>& names, const Path& out,
                                           const std::string& format, Outputs& outputs);

struct FeatureOutcome {
  FeatureJob job;
  std::string failure;  ///< Names the file. Empty if it was done.
  int width = 0;
  int height = 0;
  std::size_t keypoints = 0;
  std::vector<std::string> notes;
};

/// Works in batches of bounded size, and reports each job in order. One that fails stops no other.
void write_feature_files(std::span<const FeatureJob> jobs, Extractor& extractor,
                         const std::function<void(const FeatureOutcome&)>& report);

}  // namespace reprise::pcasift
