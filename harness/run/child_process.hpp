#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace reprise {

/// The user asked this process to stop while a child ran. The child has been ended.
class Interrupted : public std::runtime_error {
 public:
  explicit Interrupted(int signal) : std::runtime_error("interrupted"), signal_(signal) {}
  [[nodiscard]] int signal() const { return signal_; }

 private:
  int signal_;
};

struct ChildOutcome {
  bool timed_out = false;
  bool was_suspended = false;
  std::string failure;  ///< How the child ended. It is empty if the child exited with status 0.
};

/// Starts this program afresh with each of `commands` as its arguments, in order and at most `at_once` at a
/// time, and waits. A child may use all the CPUs of the job, and its standard output goes to standard error.
/// Each has `timeout_s` from its own start, not counting any time for which the job is suspended.
std::vector<ChildOutcome> run_self(const std::vector<std::vector<std::string>>& commands, double timeout_s,
                                   std::size_t at_once);

/// A child calls this so that it does not outlive its parent, even if the parent is killed.
void end_with_parent(int signal);

}  // namespace reprise
