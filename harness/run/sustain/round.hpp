// One stream's part in a round. Its workers do jobs without a pause, and the jobs are counted within a window
// that opens soon after every worker of every stream has finished its first.
#pragma once

#include <mutex>

#include "harness/machine/counters.hpp"
#include "harness/machine/energy.hpp"
#include "harness/run/sustain/board.hpp"
#include "harness/run/sustain/job_tally.hpp"
#include "harness/run/sustain/load.hpp"

namespace reprise {

struct RoundPlan {
  int number = 0;
  int active_streams = 1;
  double seconds = 0;
  /// Each worker then does one more job after the window. That keeps the node full for the jobs that span its
  /// end, and can be checked at no cost to the rate.
  bool closes = false;
};

class Round {
 public:
  /// `conditions` is null unless this stream is to watch its device's clock and energy.
  Round(const RoundPlan& plan, Board& board, Load& load, Conditions* conditions)
      : plan_(plan), board_(board), load_(load), conditions_(conditions), tally_(plan.seconds) {}

  /// Throws PartnerGone, and whatever the load throws.
  void run(Crew crew);

  [[nodiscard]] const JobTally& tally() const { return tally_; }
  /// For each job of this stream.
  [[nodiscard]] std::optional<Energy> energy() const;
  [[nodiscard]] std::optional<TimeSeries> clock_mhz() const;

 private:
  BatchJob next_job();
  JobReport do_job(const Turn& turn);
  void count(const Turn& turn, TimedJob job);
  void look_for_start();
  void watch_device(double elapsed_s);

  RoundPlan plan_;
  Board& board_;
  Load& load_;
  Conditions* conditions_;
  std::size_t workers_ = 1;
  std::vector<double> ends_s_;  // Of each worker's latest job.

  std::mutex mutex_;
  std::size_t started_ = 0;
  std::size_t closing_ = 0;
  std::optional<double> start_s_;
  JobTally tally_;
  std::optional<EnergyMeter> meter_;
  std::optional<Energy> window_energy_;
  int watched_slices_ = 0;
  std::vector<double> clocks_mhz_;
};

}  // namespace reprise
