// How every output is written: under a temporary name first, and to its destination only once it is whole.
#pragma once

#include <optional>

#include "support/scratch.hpp"

namespace reprise {

/// What an output's name stands for. A stream is "-" for standard output, an open descriptor such as
/// /dev/stdout, a pipe, or a device such as /dev/null. It is written to, and never replaced.
struct Destination {
  /// Throws InputError if it cannot be written.
  explicit Destination(const Path& name);

  Path file;                      ///< The absolute name, with links followed even if their target is missing.
  std::optional<int> descriptor;  ///< Set for a stream that is open already.
  bool is_stream = false;
};

/// Without a commit() nothing is left, and an earlier file of that name is untouched. A file that is replaced
/// keeps its permissions, and where the system allows it its owner and group.
class StagedFile {
 public:
  explicit StagedFile(const Path& destination);

  /// Where to write. No file exists there yet.
  [[nodiscard]] Path path() const { return folder_.path() / "staged"; }
  [[nodiscard]] const Path& destination() const { return name_; }
  void write(std::string_view text) const;
  /// Gives it the contents of `file`, which may be gone afterwards.
  void take(const Path& file) const;
  void commit() const;

 private:
  void copy_to_stream() const;
  void take_permissions() const;

  Path name_;
  Destination destination_;
  ScratchFolder folder_;
};

/// Throws InputError unless a file can be created or replaced at `path`, or it is a stream.
void require_writable(const Path& path);

}  // namespace reprise
