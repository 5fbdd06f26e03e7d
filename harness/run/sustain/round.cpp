#include "harness/run/sustain/round.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace reprise {

void Round::run(Crew crew) {
  workers_ = crew.workers;
  ends_s_.assign(workers_, Board::now_s());
  crew.jobs = std::numeric_limits<std::size_t>::max();  // So no job takes the threads of one yet to come.
  run_jobs(crew, [&] { return next_job(); });
}

std::optional<Energy> Round::energy() const {
  std::optional<Energy> energy = window_energy_;
  if (!energy) return energy;
  for (std::optional<double>* joules : {&energy->gpu_j, &energy->cpu_j}) {
    if (*joules) **joules /= energy->window_s * tally_.jobs_per_s();
  }
  return energy;
}

std::optional<TimeSeries> Round::clock_mhz() const {
  if (clocks_mhz_.size() != JobTally::slices) return std::nullopt;
  return TimeSeries{.seconds = tally_.speed().seconds, .values = clocks_mhz_};
}

// However late the process gets to them, some jobs are timed, so that the rate is never 0.
BatchJob Round::next_job() {
  const std::scoped_lock lock(mutex_);
  Turn turn{.number = started_++, .phase = Turn::Phase::Timed};
  if (turn.number < workers_) {
    turn.phase = Turn::Phase::WarmUp;
  } else if (turn.number >= 2 * workers_ && start_s_ && Board::now_s() >= *start_s_ + plan_.seconds) {
    if (!plan_.closes || closing_++ == workers_) return {};
    turn.phase = Turn::Phase::Closing;
  }
  return [this, turn](int worker) {
    return do_job({.number = turn.number, .worker = worker, .phase = turn.phase});
  };
}

JobReport Round::do_job(const Turn& turn) {
  take_activity_times();
  const double start_s = Board::now_s();
  load_.run(turn);
  const double end_s = Board::now_s();
  const TimedJob job{.since_s = std::exchange(ends_s_.at(turn.worker), end_s),
                     .end_s = end_s,
                     .latency_s = end_s - start_s,
                     .jobs = load_.jobs_per_run(),
                     .activities = take_activity_times()};
  load_.clear_up(turn);
  return [this, turn, job] { count(turn, job); };
}

// Jobs are reported in order, so the last that warms up is reported after all the others.
void Round::count(const Turn& turn, TimedJob job) {
  const std::scoped_lock lock(mutex_);
  if (turn.number + 1 == workers_) board_.post_warm(plan_.number);
  if (!start_s_ && turn.number + 1 >= workers_) look_for_start();
  if (!start_s_) return;
  job.since_s -= *start_s_;
  job.end_s -= *start_s_;
  if (turn.phase == Turn::Phase::Timed) tally_.add(job);
  if (conditions_ != nullptr) watch_device(Board::now_s() - *start_s_);
}

// Pages are still being allocated and pinned for a while after the first jobs, which start all at once.
void Round::look_for_start() {
  const std::optional<double> warm_s = board_.warm_since(plan_.number, plan_.active_streams);
  if (!warm_s) return;
  start_s_ = *warm_s + std::min(plan_.seconds / 2, 1.0);
  if (conditions_ != nullptr) meter_.emplace(conditions_->gpu());
}

void Round::watch_device(double elapsed_s) {
  while (watched_slices_ < JobTally::slices &&
         elapsed_s >= plan_.seconds * (watched_slices_ + 1) / JobTally::slices) {
    if (const auto mhz = conditions_->clock_mhz()) clocks_mhz_.push_back(*mhz);
    conditions_->observe();
    if (++watched_slices_ == JobTally::slices && meter_) window_energy_ = meter_->finish(/*jobs=*/1);
  }
}

}  // namespace reprise
