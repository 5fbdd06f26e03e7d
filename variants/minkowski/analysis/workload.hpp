// The poster's analysis of one volume, as a workload.
#pragma once

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/minkowski/common/checks.hpp"

namespace reprise::minkowski {

struct MinkowskiWorkload : Minkowski {
  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& /*input*/, const Output& reference, const Output& output) {
    return compare(reference, output);
  }
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::minkowski
