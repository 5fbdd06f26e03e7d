// Remembers which outputs of a folder are finished, and from what, so that a batch can be resumed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace reprise {

/// The files of one job. The first input names it.
struct JobFiles {
  std::vector<Path> inputs;
  std::vector<Path> outputs;
};

/// The journal is a hidden file in the folder. Each line is a fingerprint of a finished job: its settings,
/// and the name, size and time of each of its files. A job counts as done only while all of those are as they
/// were. So a line that is lost or damaged costs one job, and can never keep a stale output.
class Journal {
 public:
  /// Processes that share the folder give different `writers`, because NFS does not append atomically.
  Journal(Path folder, const std::string& writer, std::string settings);

  /// Reads what every writer has recorded. Until then, no job counts as done.
  void load();

  /// Describes the inputs as they are now. Take it before the job reads them.
  [[nodiscard]] static std::string state_of_inputs(const JobFiles& files);
  [[nodiscard]] bool has_done(const JobFiles& files, const std::string& inputs) const;
  /// Call it once the outputs are in place. Several threads may call it at once.
  void record(const JobFiles& files, const std::string& inputs) const;

 private:
  [[nodiscard]] std::string fingerprint(const JobFiles& files, const std::string& inputs) const;

  Path folder_;
  Path file_;
  std::string settings_;
  std::set<std::string> done_;
};

}  // namespace reprise
