#pragma once

#include <map>
#include <optional>
#include <set>

namespace reprise {

/// Finds the fewest jobs in flight that fill a device. From the first number, it doubles while that raises
/// the rate, and halves while that does not lower it. Other work on the machine can only slow a trial down,
/// so the number just above the chosen one gets a second trial, and its better rate counts.
class FlightSearch {
 public:
  FlightSearch(int first, int most) : first_(first), most_(most) {}

  /// The number to try next. It is empty when the search is over.
  [[nodiscard]] std::optional<int> next() const;
  /// A rate of 0 says that there was too little memory for so many jobs.
  void record(int in_flight, double rate);
  /// The best guess so far, which need not have been tried.
  [[nodiscard]] int best() const;

  /// Half as many, rounded up.
  static int fewer(int in_flight) { return (in_flight + 1) / 2; }

 private:
  int first_;
  int most_;
  std::map<int, double> rates_;
  std::set<int> tried_twice_;
};

}  // namespace reprise
