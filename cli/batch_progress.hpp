// What a batch says on standard error: a bar while it runs, and a closing line.
#pragma once

#include <optional>
#include <string>

#include "harness/device/stages.hpp"
#include "support/activity.hpp"

namespace reprise::cli {

class BatchProgress {
 public:
  explicit BatchProgress(std::string unit) : unit_(std::move(unit)) {}

  /// Draws the bar on a terminal. In a log, it writes a line every ten seconds at most.
  void show();
  /// Gives the counts and the rate, and says which step was the limit.
  void conclude(const ActivityTimes& times, int workers) const;

  std::optional<std::size_t> total;
  std::size_t done = 0;
  std::size_t kept = 0;
  std::size_t failed = 0;

 private:
  std::string unit_;
  Stopwatch watch_;
  double logged_s_ = 0;
};

}  // namespace reprise::cli
