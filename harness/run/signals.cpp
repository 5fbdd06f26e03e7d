#include "harness/run/signals.hpp"

#include <algorithm>

namespace reprise {

BlockedSignals::BlockedSignals() {
  sigemptyset(&blocked_);
  sigaddset(&blocked_, SIGCHLD);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&blocked_, signal);  // Honours nohup.
  }
  pthread_sigmask(SIG_BLOCK, &blocked_, &before_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

int BlockedSignals::wait(double seconds) const {
  const timespec limit{0, static_cast<long>(std::clamp(seconds, 0.0, 0.5) * 1e9)};
  return sigtimedwait(&blocked_, nullptr, &limit);
}

const posix_spawnattr_t* unblocked_signals() {
  static const posix_spawnattr_t attributes = [] {
    posix_spawnattr_t made;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&made);
    posix_spawnattr_setsigmask(&made, &none);
    posix_spawnattr_setflags(&made, POSIX_SPAWN_SETSIGMASK);
    return made;
  }();
  return &attributes;
}

InterruptibleFolder::InterruptibleFolder()
    : watcher_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
          const int signal = signals_.wait(0.05);
          if (signal <= 0 || signal == SIGCHLD) continue;
          // The work goes on meanwhile and may add a file, so the removal is retried.
          std::error_code error;
          for (int tries = 0; tries < 100 && std::filesystem::exists(path(), error); ++tries)
            std::filesystem::remove_all(path(), error);
          std::_Exit(128 + signal);
        }
      }) {}

}  // namespace reprise
