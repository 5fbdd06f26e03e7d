// Loads result files, and groups them by the machine that made them.
#pragma once

#include "harness/results/result_file.hpp"

namespace reprise {

struct Machine {
  /// One of the machine's result files.
  struct Source {
    Path file;
    BuildRecord build;
    std::vector<std::string> command;
    std::optional<std::string> started;
    bool is_unfinished = false;
    std::map<std::string, std::string> file_systems;
  };

  std::string name;      ///< Differs from that of every other machine loaded with it.
  std::string host;      ///< The name that its results give it; may be empty.
  std::string hardware;  ///< As describe_hardware() gives it.
  MachineRecord record;
  std::vector<Source> sources;
  std::vector<Case> cases;
  std::string
      unreadable;  ///< Why its file could not be read, if load_nodes() could not. It then has no cases.

  /// A clause on each case whose figures contradict each other.
  std::vector<std::string> contradictions;

  /// The name of the program that ran the cases, which may be a user's own.
  [[nodiscard]] std::string program() const;
  /// Whether one of its runs was stopped, so that cases or launches may be missing.
  [[nodiscard]] bool is_unfinished() const;
  /// Why it can get no score and no acceptance: it contradicts itself, its run did not finish, or its build
  /// was modified.
  [[nodiscard]] std::vector<std::string> reasons_to_distrust() const;
  /// A sentence on its contradictions, or an empty string.
  [[nodiscard]] std::string warning() const;
};

Machine machine_of(const Path& file, Result result);

/// More machines than this are reported as the nodes of a cluster.
constexpr std::size_t most_side_by_side = 6;

/// Loads one machine from each file. A folder stands for its .json files. Throws InputError, naming the file.
std::vector<Machine> load_machines(const std::vector<std::string>& names);

/// The same, but of many files it keeps no samples of stages, and a file that cannot be read gives a machine
/// that says why. That holds for a folder's files, and for any file if there are three or more or
/// `is_cluster` is set.
std::vector<Machine> load_nodes(const std::vector<std::string>& names, bool is_cluster);

/// Joins machines that have the same host and hardware and share no case, as when each paper has its own
/// file.
void join_parts(std::vector<Machine>& machines);

/// Names a case for people, as in "convolution cuda-tuned height=512 width=640". `variant` may be empty.
std::string describe_case(const std::string& workload, const std::string& variant,
                          const Parameters& parameters);
inline std::string describe_case(const CaseKey& key) {
  return describe_case(key.workload, key.variant, key.parameters);
}

/// These name a sustained run's method and its limit for people, as in "from files to files" and "GPU".
std::string describe(SustainMethod method);
std::string describe(NodeLimit limit);

/// A key that is equal for two cases only if they solved the same problem.
std::string problem_of(const Case& one);
/// A key that is equal only if they also used the same variant with the same settings, clock and check.
std::string work_of(const Case& one);

}  // namespace reprise
