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
    kill(id_, SIGKILL);
    waitpid(id_, &status_, 0);
  }

  bool has_ended() {
    ended_ = ended_ || waitpid(id_, &status_, WNOHANG) != 0;
    return ended_;
  }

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
};

}  // namespace

std::vector<ChildOutcome> run_self(const std::vector<std::vector<std::string>>& commands, double timeout_s) {
  const BlockedSignals signals;
  const Stopwatch watch;
  std::list<Child> children;
  for (const auto& arguments : commands) children.emplace_back(arguments);
  while (watch.seconds() < timeout_s && !std::ranges::all_of(children, &Child::has_ended)) {
    const int signal = signals.wait(timeout_s - watch.seconds());
    if (signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  }
  // A scheduler signals a job's processes one by one. If it reached a child first, that child has not
  // crashed, so wait a moment for our own signal.
  constexpr double grace_s = 1;
  for (const Stopwatch grace;
       std::ranges::any_of(children, &Child::was_asked_to_stop) && grace.seconds() < grace_s;) {
    if (const int signal = signals.wait(grace_s); signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  }
  std::vector<ChildOutcome> outcomes;
  for (Child& child : children) {
    const bool ended = child.has_ended();
    outcomes.push_back(
        {.timed_out = !ended,
         .failure = ended ? child.failure() : fmt::format("still running after {} s", timeout_s)});
  }
  return outcomes;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace reprise
