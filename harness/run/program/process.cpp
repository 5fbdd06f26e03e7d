#include "harness/run/program/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "harness/machine/placement.hpp"

namespace reprise {
namespace {

constexpr std::size_t longest_line = 1 << 16;
constexpr std::size_t most_printed = 1 << 14;

void keep_end(std::string& text, std::size_t length) {
  if (text.size() > length) text.erase(0, text.size() - length);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (const char* const entry : unbind_for_children()) {
    if (entry != nullptr && !variables.contains({entry, std::strcspn(entry, "=")}))
      entries.emplace_back(entry);
  }
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
  return pointers;
}

// A process in a group of its own, with no signal blocked, and these three as its standard streams.
class SpawnSettings {
 public:
  SpawnSettings(const Path& folder, const std::array<int, 3>& streams) {
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; const int stream : streams)
      posix_spawn_file_actions_adddup2(&actions, stream, number++);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

}  // namespace

void TimeLimit::spend(double seconds) {
  left_s_ -= seconds;
  if (left_s_ <= 0) throw ProgramTimeout(fmt::format("still running after {} s", whole_s_));
}

Process::Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  read_end = FileDescriptor(ends[0]);
  write_end = FileDescriptor(ends[1]);
}

Process::Process(const Invocation& invocation, TimeLimit& limit) : limit_(limit) {
  std::vector<std::string> words = invocation.command;
  std::vector<std::string> environment = environment_with(invocation.variables);
  const SpawnSettings settings(
      invocation.folder, {input_.read_end.number(), output_.write_end.number(), errors_.write_end.number()});
  since_start_ = {};
  if (const int error = posix_spawnp(&id_, words.front().c_str(), &settings.actions, &settings.attributes,
                                     pointers_to(words).data(), pointers_to(environment).data());
      error != 0) {
    throw std::runtime_error(
        fmt::format("'{}' cannot be started: {}{}", words.front(), std::strerror(error),
                    error == ENOEXEC ? "; a script needs a first line such as #!/bin/sh" : ""));
  }
  output_.write_end = FileDescriptor();
  errors_.write_end = FileDescriptor();
  // The process is left uncollected, so that its number, which is also its group's, stays its own.
  watcher_ = std::jthread([this] {
    siginfo_t ended{};
    while (waitid(P_PID, id_, &ended, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    ending_.write_end = FileDescriptor();
  });
}

Process::~Process() { ProcessTree::end(); }

void Process::send(const std::string& line) const {
  const std::string whole = line + '\n';
  // A program that answers its jobs without reading them must not leave this waiting for ever.
  fcntl(input_.write_end.number(), F_SETFL, O_NONBLOCK);
  if (write(input_.write_end.number(), whole.data(), whole.size()) != std::ssize(whole))
    throw std::runtime_error("it does not read its jobs");
}

std::optional<std::string> Process::receive() {
  while (!status_ && unread_.find('\n') == std::string::npos) take_events();
  if (unread_.empty()) return std::nullopt;
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void Process::wait() {
  while (!status_) take_events();
}

std::optional<int> Process::exit_status() const {
  const int status = status_.value_or(0);
  return WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
}

std::string Process::how_it_ended() const {
  if (const std::optional<int> status = exit_status()) return fmt::format("exited with status {}", *status);
  const int signal = WTERMSIG(status_.value_or(0));
  return fmt::format("ended by signal {} ({})", signal, strsignal(signal));
}

// The wait is short, and a longer one is not counted: the job was suspended then.
void Process::take_events() {
  constexpr int longest_wait_ms = 50;
  const std::array pipes{&output_, &errors_, &ending_};
  std::array<pollfd, 3> events{};
  for (std::size_t k = 0; k < pipes.size(); ++k)
    events[k] = {.fd = pipes[k]->read_end.number(), .events = POLLIN};
  const Stopwatch watch;
  poll(events.data(), events.size(), longest_wait_ms);
  if (events[0].revents != 0) read_from(output_);
  if (events[1].revents != 0) read_from(errors_);
  if (events[2].revents == 0) {
    limit_.spend(std::min(watch.seconds(), 4e-3 * longest_wait_ms));
    return;
  }
  kill(-id_, SIGKILL);
  waitpid(id_, &status_.emplace(), 0);
  drain();
}

// A process that goes on printing must not hold this up.
void Process::drain() {
  for (Pipe* const pipe : {&errors_, &output_}) {
    fcntl(pipe->read_end.number(), F_SETFL, O_NONBLOCK);
    for (int reads = 0; reads < 16 && read_from(*pipe);) ++reads;
  }
}

// Returns whether there was anything.
bool Process::read_from(Pipe& pipe) {
  std::array<char, longest_line> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it.
  const ssize_t count = read(pipe.read_end.number(), bytes.data(), bytes.size());
  if (count == 0) pipe.read_end = FileDescriptor();
  if (count <= 0) return false;
  keep_end(printed_.append(bytes.data(), count), most_printed);
  if (&pipe == &output_) keep_end(unread_.append(bytes.data(), count), 2 * longest_line);
  return true;
}

}  // namespace reprise
