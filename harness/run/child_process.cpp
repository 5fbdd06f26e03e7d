#include "harness/run/child_process.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

#include "harness/device/stages.hpp"
#include "harness/machine/placement.hpp"
#include "harness/run/signals.hpp"

namespace reprise {
namespace {

// A child process. The destructor kills it if it is still running.
class Child {
 public:
  explicit Child(std::vector<std::string> arguments) {
    std::string program = std::filesystem::read_symlink("/proc/self/exe");
    std::vector<char*> argv{program.data()};
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    // By way of /proc, the child is this very build even if the file has been replaced since.
    const int error = posix_spawn(&id_, "/proc/self/exe", &actions, unblocked_signals(), argv.data(),
                                  unbind_for_children().data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + program);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (ended_) return;
    // It may have processes of its own to end first.
    constexpr double grace_s = 2;
    kill(id_, SIGTERM);
    for (const Stopwatch grace; !ended_ && !is_stopped_ && grace.seconds() < grace_s; poll())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (ended_) return;
    kill(id_, SIGKILL);
    waitpid(id_, &status_, 0);
  }

  /// Takes in what has happened to the child, and returns whether it has been stopped since the last call.
  bool poll() {
    bool was_stopped = is_stopped_;
    for (pid_t changed = 0;
         !ended_ && (changed = waitpid(id_, &status_, WNOHANG | WUNTRACED | WCONTINUED)) != 0;) {
      is_stopped_ = changed > 0 && WIFSTOPPED(status_);
      ended_ = changed < 0 || WIFEXITED(status_) || WIFSIGNALED(status_);
      was_stopped = was_stopped || !ended_;
    }
    return was_stopped;
  }

  [[nodiscard]] bool has_ended() const { return ended_; }

  [[nodiscard]] bool was_asked_to_stop() const {
    return ended_ && WIFSIGNALED(status_) && (WTERMSIG(status_) == SIGTERM || WTERMSIG(status_) == SIGINT);
  }

  [[nodiscard]] std::string failure() const {
    if (WIFSIGNALED(status_))
      return fmt::format("ended by signal {} ({})", WTERMSIG(status_), strsignal(WTERMSIG(status_)));
    return WEXITSTATUS(status_) == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status_));
  }

 private:
  pid_t id_ = 0;
  int status_ = 0;
  bool ended_ = false;
  bool is_stopped_ = false;
};

struct Running {
  Running(std::size_t number, const std::vector<std::string>& arguments, double timeout_s)
      : place(number), child(arguments), left_s(timeout_s) {}

  std::size_t place;
  Child child;
  double left_s;
};

// A scheduler signals a job's processes one by one. If it reached a child first, that child has not crashed,
// so this waits a moment for our own signal.
void expect_own_signal(const BlockedSignals& signals) {
  constexpr double grace_s = 1;
  for (const Stopwatch grace; grace.seconds() < grace_s;) {
    if (const int signal = signals.wait(grace_s); signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  }
}

}  // namespace

std::vector<ChildOutcome> run_self(const std::vector<std::vector<std::string>>& commands, double timeout_s,
                                   std::size_t at_once) {
  const BlockedSignals signals;
  static_cast<void>(signals.was_continued());  // A suspension before the children start does them no harm.
  std::vector<ChildOutcome> outcomes(commands.size());
  std::list<Running> running;
  bool any_was_asked_to_stop = false;
  Stopwatch watch;
  for (std::size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && running.size() < at_once; ++next)
      running.emplace_back(next, commands[next], timeout_s);
    const int signal = signals.wait(std::ranges::min_element(running, {}, &Running::left_s)->left_s);
    if (signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
    const double waited_s = std::exchange(watch, {}).seconds();
    // A frozen control group gets no signal, and shows only as a wait that lasts too long.
    bool was_stopped = signals.was_continued() || waited_s > BlockedSignals::longest_wait_s + 1;
    for (Running& one : running) was_stopped = one.child.poll() || was_stopped;
    for (Running& one : running) {
      ChildOutcome& outcome = outcomes[one.place];
      if (!was_stopped) one.left_s -= waited_s;
      outcome.was_suspended = outcome.was_suspended || was_stopped;
      outcome.timed_out = !one.child.has_ended() && one.left_s <= 0;
      if (outcome.timed_out) outcome.failure = fmt::format("still running after {} s", timeout_s);
      if (one.child.has_ended()) outcome.failure = one.child.failure();
      any_was_asked_to_stop = any_was_asked_to_stop || one.child.was_asked_to_stop();
    }
    running.remove_if([](const Running& one) { return one.child.has_ended() || one.left_s <= 0; });
  }
  if (any_was_asked_to_stop) expect_own_signal(signals);
  return outcomes;
}

void end_with_parent(int signal) { prctl(PR_SET_PDEATHSIG, signal); }

}  // namespace reprise
