// The functionals of one volume at many thresholds, which is how they are mostly used.
#pragma once

#include "variants/minkowski/analysis/workload.hpp"

namespace reprise::minkowski {

struct MinkowskiCurve : MinkowskiWorkload {
  static constexpr const char* name = "minkowski-curve";

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static Work work(const Input& input);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::minkowski
