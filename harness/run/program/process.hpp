// One process of an outside program, with pipes to its standard input, output and error.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "harness/device/stages.hpp"
#include "harness/run/program/process_tree.hpp"
#include "support/file_descriptor.hpp"
#include "support/files.hpp"

namespace reprise {

class ProgramTimeout : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How long a program may still keep the harness waiting, over all of its runs.
class TimeLimit {
 public:
  explicit TimeLimit(double seconds) : whole_s_(seconds), left_s_(seconds) {}
  /// Throws ProgramTimeout once nothing is left.
  void spend(double seconds);

 private:
  double whole_s_;
  double left_s_;
};

struct Invocation {
  std::vector<std::string> command;
  Path folder;
  std::map<std::string, std::string> variables;  ///< They are added to this process's environment.
};

/// Its destructor ends the process, and all that the process has started. Each function that waits throws
/// ProgramTimeout.
class Process {
 public:
  /// Throws std::runtime_error if it cannot be started. `limit` must outlive it.
  Process(const Invocation& invocation, TimeLimit& limit);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Since just before it was started.
  [[nodiscard]] double seconds() const { return since_start_.seconds(); }

  /// A line for its standard input, of less than a pipe holds.
  void send(const std::string& line) const;
  void close_input() { input_.write_end = FileDescriptor(); }
  /// Waits for the next line of its standard output. The result is empty if it has ended without one.
  std::optional<std::string> receive();
  /// Waits until it has ended, and kills what is left of its process group.
  void wait();
  /// Takes in what it has printed so far, without waiting.
  void drain();

  /// These two are for a process that has ended. The first is empty if it was ended by a signal.
  [[nodiscard]] std::optional<int> exit_status() const;
  [[nodiscard]] std::string how_it_ended() const;
  /// The end of what it has printed, on both streams.
  [[nodiscard]] const std::string& printed() const { return printed_; }

 private:
  struct Pipe {
    Pipe();
    FileDescriptor read_end;
    FileDescriptor write_end;
  };

  void take_events();
  bool read_from(Pipe& pipe);

  ProcessTree tree_;
  TimeLimit& limit_;
  Pipe input_;  // Its read end stays open here, so that writing to a dead process raises no SIGPIPE.
  Pipe output_;
  Pipe errors_;
  Pipe ending_;  // `watcher_` closes it when the process has ended.
  Stopwatch since_start_;
  pid_t id_ = 0;
  std::optional<int> status_;  // As waitpid() gives it.
  std::string unread_;         // Of its standard output.
  std::string printed_;
  std::jthread watcher_;
};

}  // namespace reprise
