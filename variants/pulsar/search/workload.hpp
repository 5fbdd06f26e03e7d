// The poster's whole search, as a workload.
#pragma once

#include "datasets/generators/pulsar_signal.hpp"
#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

struct PulsarSearchWorkload : PulsarSearch {
  static WorkloadInfo info();
  static ProgramFiles<PulsarSearchWorkload> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  /// The part of check() that needs only the candidates.
  static Checks check_findings(const Input& input, const Output& reference,
                               const std::vector<Finding>& findings);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
};

}  // namespace reprise::pulsar
