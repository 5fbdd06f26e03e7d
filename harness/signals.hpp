// Ctrl-C, SIGTERM and SIGHUP, taken at a moment of our choosing.
#pragma once

#include <spawn.h>

#include <csignal>
#include <thread>

#include "support/files.hpp"

namespace reprise {

/// Holds back those signals and SIGCHLD, in this thread and any that it starts. One that no wait() takes
/// arrives when the outermost hold ends.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  /// The signal that arrived, or -1 after that time or half a second.
  [[nodiscard]] int wait(double seconds) const;

 private:
  sigset_t held_{};
  sigset_t before_{};
};

/// For posix_spawn, so that a child does not inherit a hold.
const posix_spawnattr_t* unheld_signals();

/// A scratch folder for work that cannot be stopped part-way: a signal removes it, and then ends the process.
/// Make it before any other thread.
class InterruptibleFolder {
 public:
  InterruptibleFolder();
  [[nodiscard]] const Path& path() const { return folder_.path(); }

 private:
  HeldSignals signals_;
  ScratchFolder folder_;
  std::jthread watcher_;
};

}  // namespace reprise
