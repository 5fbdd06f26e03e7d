// Result files, as the machines that made them.
#pragma once

#include "harness/results/result_file.hpp"

namespace reprise {

struct Machine {
  /// One file's part.
  struct Source {
    Path file;
    Json build;
    std::vector<std::string> command;
  };

  std::string name;  ///< Differs from that of every other machine loaded with it.
  std::string host;  ///< The name that its result gives; may be empty.
  std::string hardware;
  Json record;
  std::vector<Source> sources;
  std::vector<Case> cases;

  /// The name of the program that ran them, which may be a user's own.
  [[nodiscard]] std::string program() const;
};

Machine machine_of(const Path& file, Result result);

/// Beyond this many, machines are the nodes of a cluster.
constexpr std::size_t most_side_by_side = 6;

/// One for each file; a folder stands for its .json files. Throws InputError, naming the file.
std::vector<Machine> load_machines(const std::vector<std::string>& names);

/// Joins the files of one machine that share no case, such as one for each paper.
void join_parts(std::vector<Machine>& machines);

/// The nodes that should have a result: those in `file`, or if that is empty, in the nodes.txt of any folder
/// among `names`. Throws InputError.
std::vector<std::string> expected_nodes(const std::string& file, const std::vector<std::string>& names);
std::vector<std::string> missing_nodes(const std::vector<std::string>& expected,
                                       const std::vector<Machine>& machines);

/// What is no fault, but should be seen before nodes are accepted: skipped cases, and a host with two
/// results.
std::vector<std::string> caveats_of(const std::vector<Machine>& machines);

/// "convolution cuda-tuned height=512 width=640". Without the variant, if that is empty.
std::string describe_case(const std::string& workload, const std::string& variant,
                          const Parameters& parameters);
inline std::string describe_case(const CaseKey& key) {
  return describe_case(key.workload, key.variant, key.parameters);
}

/// Equal for two cases only if they solved the same problem.
std::string problem_of(const Case& one);
/// Equal only if they did so in the same way, too.
std::string work_of(const Case& one);

}  // namespace reprise
