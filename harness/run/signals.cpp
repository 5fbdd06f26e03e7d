#include "harness/run/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "harness/run/program/process_tree.hpp"
#include "reprise/errors.hpp"
#include "support/scratch.hpp"

namespace reprise {
namespace {

// A handler may do very little, so it only wakes the thread that cleans up.
sem_t wake_up;
std::atomic<int> fatal_signal;

void on_fatal_signal(int signal) {
  fatal_signal = signal;
  sem_post(&wake_up);
  // The thread that wrote to the closed pipe would otherwise go on, and report a failure.
  if (signal != SIGPIPE) return;
  for (;;) pause();
}

void clean_up_when_woken() {
  while (sem_wait(&wake_up) != 0) {
  }
  ProcessTree::end();
  remove_scratch_before_exit();
  const int signal = fatal_signal;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  static_cast<void>(std::signal(signal, SIG_DFL));
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  static_cast<void>(std::raise(signal));
  std::_Exit(128 + signal);  // The first process of a container is not ended by its own signal.
}

sighandler_t handler_of(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

}  // namespace

void clean_up_on_signals() {
  sem_init(&wake_up, 0, 0);
  // The thread must take none of the signals that BlockedSignals waits for.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  try {
    std::thread(clean_up_when_woken).detach();
  } catch (const std::system_error&) {
    throw InputError("no thread can be started, as the limit on this job's memory or processes is too low");
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (handler_of(signal) == SIG_DFL) static_cast<void>(std::signal(signal, on_fatal_signal));
  }
}

BlockedSignals::BlockedSignals() {
  sigemptyset(&awaited_);
  sigaddset(&awaited_, SIGCHLD);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (handler_of(signal) != SIG_IGN) sigaddset(&awaited_, signal);  // Honours nohup.
  }
  sigemptyset(&continuation_);
  sigaddset(&continuation_, SIGCONT);
  pthread_sigmask(SIG_BLOCK, &awaited_, &before_);
  pthread_sigmask(SIG_BLOCK, &continuation_, nullptr);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

int BlockedSignals::wait(double seconds) const {
  const timespec limit{0, static_cast<long>(std::clamp(seconds, 0.0, longest_wait_s) * 1e9)};
  return sigtimedwait(&awaited_, nullptr, &limit);
}

bool BlockedSignals::was_continued() const {
  const timespec at_once{};
  return sigtimedwait(&continuation_, nullptr, &at_once) == SIGCONT;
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

}  // namespace reprise
