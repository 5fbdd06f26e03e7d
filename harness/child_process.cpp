#include "harness/child_process.hpp"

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

#include "harness/signals.hpp"
#include "harness/stages.hpp"

namespace reprise {
namespace {

// A running child, killed if it is still there on destruction.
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
    const int error = posix_spawn(&id_, "/proc/self/exe", &actions, unheld_signals(), argv.data(), environ);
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
  const HeldSignals signals;
  const Stopwatch watch;
  std::list<Child> children;
  for (const auto& arguments : commands) children.emplace_back(arguments);
  while (watch.seconds() < timeout_s && !std::ranges::all_of(children, &Child::has_ended)) {
    const int signal = signals.wait(timeout_s - watch.seconds());
    if (signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  }
  // A scheduler signals a job's processes one by one. A child that it reached first has not crashed.
  constexpr double grace_s = 1;
  for (const Stopwatch grace;
       std::ranges::any_of(children, &Child::was_asked_to_stop) && grace.seconds() < grace_s;) {
    if (const int signal = signals.wait(grace_s); signal > 0 && signal != SIGCHLD) throw Interrupted(signal);
  }
  std::vector<ChildOutcome> outcomes;
  for (Child& child : children) {
    const bool ended = child.has_ended();
    outcomes.push_back(
        {!ended, ended ? child.failure() : fmt::format("still running after {} s", timeout_s)});
  }
  return outcomes;
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace reprise
