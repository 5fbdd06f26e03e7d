// What the sustained runs of a batch command keep in a problem's folder: copies of the input files, and the
// baseline's solutions. They are made once, and serve every case of the problem.
#pragma once

#include "harness/batch_command.hpp"
#include "harness/run/task.hpp"

namespace reprise {

class CommandFiles {
 public:
  using Parts = std::vector<std::vector<Path>>;

  explicit CommandFiles(const Path& problem_folder) : folder_(problem_folder / "command") {}

  /// How many copies of the inputs it takes to fill `cache_bytes` twice. There are at least two, and fewer
  /// than it takes if they would be thousands of files.
  static int copies_of(const Parts& parts, std::size_t cache_bytes);
  /// Makes those copies for this host's caches. Throws FileFailure.
  void copy_inputs(const Parts& parts) const;
  /// The names that some input files have in one of the copies.
  [[nodiscard]] std::vector<Path> in_copy(int copy, const std::vector<Path>& inputs) const;

  /// The baseline's output in the given solve of a part, and the fingerprint of that solve's input.
  [[nodiscard]] Path solution(std::size_t part, int solve) const;
  [[nodiscard]] Path input_digest(std::size_t part, int solve) const;
  /// Once this file exists, it is empty or says why the command cannot run.
  [[nodiscard]] Path verdict() const { return folder_ / "verdict"; }

 private:
  Path folder_;
};

/// Carries out a CommandAnswer. Throws Unavailable if the command refuses the problem, and FileFailure.
void make_command_files(const ProcessTask& task);

}  // namespace reprise
