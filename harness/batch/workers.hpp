// Runs many jobs at once. Each worker takes a job all the way from its files to its files, so one job's
// reading overlaps another's computing, transfers and writing, and a step that is slow gets more of the
// workers by itself. No job waits in a queue with its pixels, so memory does not grow with the number of
// jobs.
#pragma once

#include <functional>
#include <optional>

#include "support/activity.hpp"

namespace reprise {

struct Crew {
  int workers = 1;                  ///< The most jobs in flight.
  int threads = 1;                  ///< For all of them together. A job gets several when there are few jobs.
  std::optional<std::size_t> jobs;  ///< How many there will be, if that is known.
  double memory_bytes = 0;          ///< The most that the jobs in flight may declare to require_memory().
  bool keeps_pages = true;          ///< Whether the jobs run under a PageCache.
};

/// As many workers as a batch takes by itself. One that waits for its GPU leaves the CPU to another.
int default_workers(int threads, int gpus);

/// A crew of `workers`, or of fewer if they would not fit into `memory_bytes`.
Crew crew_within(double memory_bytes, int workers, int threads);

/// Is called when its job and all earlier ones are done, by one worker at a time.
using JobReport = std::function<void()>;
/// Takes the worker's number, from 0.
using BatchJob = std::function<JobReport(int worker)>;

/// Does the jobs that `next` gives, until it gives an empty one, and returns the sum of the workers' times.
/// `next` is called by one worker at a time, and may wait for input. If it, a job or a report throws, no
/// further job starts, and the first exception is thrown again once those in flight have ended.
ActivityTimes run_jobs(const Crew& crew, const std::function<BatchJob()>& next);

}  // namespace reprise
