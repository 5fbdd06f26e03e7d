// The streams of a sustained run keep in step through a file that all of them map. They go through the same
// *rounds*: the trials of the search, and then the run itself. In each round, the first few streams do jobs.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>

#include "support/files.hpp"

namespace reprise {

/// A stream that was awaited has ended. Its own case says why.
class PartnerGone : public std::runtime_error {
 public:
  PartnerGone() : std::runtime_error("another stream has ended") {}
};

struct RoundOutcome {
  double jobs_per_s = 0;  ///< Of the whole node. It is 0 if any stream had too little memory.
  double start_s = 0;
  double end_s = 0;  ///< When the last stream had finished.
};

class Board {
 public:
  /// Throws FileFailure.
  Board(const Path& file, int streams, int own);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board();

  /// The time on a clock that all processes share.
  static double now_s();

  /// Says that this stream has warmed up. Only the first call in a round counts.
  void post_warm(int round);
  void post_rate(int round, double jobs_per_s);

  /// The moment at which the last of the `active` streams had warmed up, if they all have. Throws
  /// PartnerGone.
  [[nodiscard]] std::optional<double> warm_since(int round, int active) const;
  /// Waits until they all have posted their rates. Every stream gets the same answer. Throws PartnerGone.
  [[nodiscard]] RoundOutcome await(int round, int active) const;

 private:
  struct Slot;

  std::span<Slot> slots_;
  int own_;
};

}  // namespace reprise
