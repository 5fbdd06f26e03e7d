// The paper's feature extraction, as a workload.
#pragma once

#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise::pcasift {

struct PcaSiftWorkload : PcaSift {
  static WorkloadInfo info();
  static ProgramFiles<PcaSiftWorkload> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::pcasift
