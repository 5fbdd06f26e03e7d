// The jobs that one stream of a sustained run does, and the checks on them.
#pragma once

#include <memory>

#include "harness/batch/workers.hpp"
#include "harness/run/task.hpp"

namespace reprise {

/// One job's place in a round.
struct Turn {
  /// Only the jobs between these two are counted, so checking these in full costs no part of the rate.
  enum class Phase : char { WarmUp, Timed, Closing };

  std::size_t number = 0;  ///< From 0 in each round.
  int worker = 0;
  Phase phase = Phase::Timed;
};

/// The members throw WrongAnswer and UnsoundRun. Unavailable and std::bad_alloc mean that there is no room
/// for so many jobs.
class Load {
 public:
  Load() = default;
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  virtual ~Load() = default;

  /// Gets ready for a round with this many jobs in flight on each device, and returns this stream's crew.
  virtual Crew prepare(int in_flight) = 0;
  /// The share of the problem that one call of run() does.
  [[nodiscard]] virtual double jobs_per_run() const { return 1; }
  /// Each worker of the crew calls these two for each job. The second is no part of the job's latency.
  virtual void run(const Turn& turn) = 0;
  virtual void clear_up(const Turn& /*turn*/) {}
  /// Makes the checks that follow the last round, in which this stream had the given rate.
  virtual void conclude(double /*jobs_per_s*/) {}
};

/// `task` is a SustainedStream's. `record` gets the checks of a wrong answer. Both must outlive the load, and
/// the stream's GPU must be current.
std::unique_ptr<Load> variant_load(const ProcessTask& task, const Path& own_folder, Case& record);
std::unique_ptr<Load> command_load(const ProcessTask& task, const Path& own_folder, Case& record);

}  // namespace reprise
