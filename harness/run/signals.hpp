// Defers SIGINT, SIGTERM and SIGHUP until the program can clean up.
#pragma once

#include <spawn.h>

#include <csignal>
#include <thread>

#include "support/files.hpp"

namespace reprise {

/// Blocks those signals and SIGCHLD, in this thread and in any thread that it starts. A signal that wait()
/// has not taken is delivered when the outermost of these objects is destroyed.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

  /// Returns the signal that arrived, or -1 if none did. It waits for `seconds`, but at most half a second.
  [[nodiscard]] int wait(double seconds) const;

 private:
  sigset_t blocked_{};
  sigset_t before_{};
};

/// Attributes for posix_spawn, with which a child does not inherit the blocked signals.
const posix_spawnattr_t* unblocked_signals();

/// A scratch folder for work that cannot be stopped part-way: a signal removes it, and then ends the process.
/// Construct it before any other thread is started.
class InterruptibleFolder {
 public:
  InterruptibleFolder();
  [[nodiscard]] const Path& path() const { return folder_.path(); }

 private:
  BlockedSignals signals_;
  ScratchFolder folder_;
  std::jthread watcher_;
};

}  // namespace reprise
