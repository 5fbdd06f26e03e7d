#include "harness/run/program/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "support/files.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

struct ProcessStatus {
  pid_t id = 0;
  pid_t parent = 0;
  double ticks = 0;  // Its own, and those of the children that it has waited for.
};

struct TreeState {
  std::mutex mutex;
  std::optional<std::set<pid_t>> strangers;  // The earlier children. It is empty while there is no tree.
};

TreeState& tree_state() {
  static TreeState state;
  return state;
}

// proc(5) gives the fields. The name in the second may hold anything, so they are counted from its end.
std::optional<ProcessStatus> status_of(const Path& folder) {
  const std::optional<double> id = parse_number(folder.filename().string());
  if (!id) return std::nullopt;
  const std::string line = read_start(folder / "stat", 1024);
  const std::vector<std::string> fields = split(std::string_view(line).substr(line.rfind(')') + 1), " ");
  if (fields.size() < 15) return std::nullopt;
  const auto field = [&](int number) { return parse_number(fields[number - 3]).value_or(0); };
  return ProcessStatus{.id = static_cast<pid_t>(*id),
                       .parent = static_cast<pid_t>(field(4)),
                       .ticks = field(14) + field(15) + field(16) + field(17)};
}

// Each parent comes before its children.
std::vector<ProcessStatus> descendants(const std::set<pid_t>& strangers) {
  std::multimap<pid_t, ProcessStatus> by_parent;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", unreadable)) {
    if (const auto status = status_of(entry.path()); status && !strangers.contains(status->id))
      by_parent.emplace(status->parent, *status);
  }
  std::vector<ProcessStatus> found;
  const auto add_children_of = [&](pid_t parent) {
    while (auto child = by_parent.extract(parent)) found.push_back(child.mapped());
  };
  add_children_of(getpid());
  for (std::size_t next = 0; next < found.size();) add_children_of(found[next++].id);
  return found;
}

}  // namespace

ProcessTree::ProcessTree() {
  std::set<pid_t> strangers;
  for (const ProcessStatus& process : descendants({})) strangers.insert(process.id);
  const std::scoped_lock lock(tree_state().mutex);
  tree_state().strangers = std::move(strangers);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

ProcessTree::~ProcessTree() {
  end();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  const std::scoped_lock lock(tree_state().mutex);
  tree_state().strangers.reset();
}

void ProcessTree::end() {
  const std::scoped_lock lock(tree_state().mutex);
  const std::optional<std::set<pid_t>>& strangers = tree_state().strangers;
  // Each round collects our own children, which hands theirs to us. A process that has changed its user
  // cannot be killed, and is left.
  for (bool has_ended_one = strangers.has_value(); has_ended_one;) {
    std::vector<pid_t> children;
    for (const ProcessStatus& process : descendants(*strangers)) {
      if (kill(process.id, SIGKILL) == 0 && process.parent == getpid()) children.push_back(process.id);
    }
    for (const pid_t child : children) waitpid(child, nullptr, 0);
    has_ended_one = !children.empty();
  }
}

double ProcessTree::cpu_seconds() {
  const std::scoped_lock lock(tree_state().mutex);
  double ticks = 0;
  for (const ProcessStatus& process : descendants(tree_state().strangers.value_or(std::set<pid_t>{})))
    ticks += process.ticks;
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) + ended_cpu_seconds();
}

double ProcessTree::ended_cpu_seconds() {
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return seconds(ended.ru_utime) + seconds(ended.ru_stime);
}

}  // namespace reprise
