// What the program does about the signals that end it.
#pragma once

#include <spawn.h>

#include <csignal>

namespace reprise {

/// From now on, a signal that would end the process, or a closed pipe, first ends any outside program and
/// removes its scratch folders. This starts a thread.
void clean_up_on_signals();

/// Blocks SIGINT, SIGTERM, SIGHUP, SIGCHLD and SIGCONT, in this thread and in any thread that it starts. A
/// signal that has not been taken is delivered when the outermost of these objects is destroyed.
class BlockedSignals {
 public:
  BlockedSignals();
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals();

  static constexpr double longest_wait_s = 0.25;

  /// Returns the signal that arrived, or -1 if none did. It waits for `seconds`, but at most
  /// `longest_wait_s`.
  [[nodiscard]] int wait(double seconds) const;
  /// Whether the process has been continued after a stop, since this was last asked.
  [[nodiscard]] bool was_continued() const;

 private:
  sigset_t awaited_{};
  sigset_t continuation_{};
  sigset_t before_{};
};

/// Attributes for posix_spawn, with which a child does not inherit the blocked signals.
const posix_spawnattr_t* unblocked_signals();

}  // namespace reprise
