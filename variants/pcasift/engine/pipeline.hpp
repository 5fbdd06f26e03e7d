// The order of a feature extraction, which every variant shares.
#pragma once

#include "variants/pcasift/model/job.hpp"

namespace reprise::pcasift {

constexpr const char* download_stage = "download";

/// Calls the steps on one part. `in_stage(name, work)` must call `work()`, and count it toward that stage.
template <class InStage>
void run_part(Steps& steps, int part, InStage in_stage) {
  if (steps.transfers()) in_stage("upload", [&] { steps.upload(part); });
  in_stage("pyramid", [&] { steps.build_pyramid(part); });
  in_stage("keypoints", [&] { steps.find_keypoints(part); });
  in_stage("descriptors", [&] { steps.describe(part); });
  if (steps.transfers()) in_stage(download_stage, [&] { steps.download(part); });
  steps.finish(part);
}

}  // namespace reprise::pcasift
