// The hidden folders and lock files that a process needs only while it lives. Their names start with
// ".reprise-". A process that is killed outright leaves its own behind, and the next one that works in the
// same folder removes them.
#pragma once

#include "support/file_descriptor.hpp"
#include "support/files.hpp"

namespace reprise {

/// The folder that TMPDIR names, or else /tmp. Throws InputError if it does not exist.
Path temporary_folder();

/// A new, private folder, which is removed with its contents on destruction.
class ScratchFolder {
 public:
  /// Throws InputError.
  explicit ScratchFolder(const Path& parent = temporary_folder());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
  FileDescriptor lock_;
};

/// Keeps other processes that take this lock from writing `file`. It does nothing on a file system without
/// locks.
class WriteLock {
 public:
  /// Throws InputError if another process holds the lock.
  explicit WriteLock(const Path& file);
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;
  ~WriteLock();

 private:
  Path path_;
  FileDescriptor lock_;
};

/// Removes all of this process's folders and lock files. The caller must then end the process, because any
/// thread that makes or destroys one from now on waits for ever.
void remove_scratch_before_exit();

}  // namespace reprise
