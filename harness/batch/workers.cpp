#include "harness/batch/workers.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "harness/device/timeline.hpp"
#include "support/memory_budget.hpp"
#include "support/memory_room.hpp"
#include "support/page_cache.hpp"

namespace reprise {
namespace {

class Workers {
 public:
  Workers(const Crew& crew, const std::function<BatchJob()>& next)
      : crew_(crew), next_(next), budget_(crew.memory_bytes) {}

  void work(int worker) noexcept {
    take_activity_times();
    try {
      timeline::name_thread("worker " + std::to_string(worker));
      while (do_one_job(worker)) {
      }
    } catch (...) {
      is_over_ = true;
      const std::scoped_lock lock(reporting_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  [[nodiscard]] ActivityTimes outcome() const {
    if (failure_) std::rethrow_exception(failure_);
    return times_;
  }

 private:
  bool do_one_job(int worker) {
    const auto [job, number] = take_job();
    if (!job) return false;
    const std::size_t unfinished = crew_.jobs.value_or(number + 1) - finished_;
    const auto take_threads = [&](std::size_t at_once) {
      omp_set_num_threads(std::max<int>(
          crew_.threads / std::clamp<std::size_t>(std::min(at_once, unfinished), 1, crew_.workers), 1));
    };
    take_threads(unfinished);
    JobReport report = [&] {
      const timeline::Range range("job", timeline::Level::Case);
      const MemoryBudget::Share share(budget_, take_threads);
      return job(worker);
    }();
    ++finished_;
    report_in_turn(number, std::move(report));
    return true;
  }

  std::pair<BatchJob, std::size_t> take_job() {
    const ActivityScope activity(Activity::AwaitingJob);
    const std::scoped_lock lock(taking_);
    BatchJob job = is_over_ ? BatchJob() : next_();
    if (!job) is_over_ = true;
    return {std::move(job), taken_++};
  }

  void report_in_turn(std::size_t number, JobReport report) {
    const std::scoped_lock lock(reporting_);
    std::ranges::transform(times_, take_activity_times(), times_.begin(), std::plus());
    waiting_.emplace(number, std::move(report));
    while (waiting_.contains(reported_)) waiting_.extract(reported_++).mapped()();
  }

  const Crew& crew_;
  const std::function<BatchJob()>& next_;
  MemoryBudget budget_;
  std::atomic<bool> is_over_ = false;
  std::atomic<std::size_t> finished_ = 0;

  std::mutex taking_;
  std::size_t taken_ = 0;

  std::mutex reporting_;
  std::size_t reported_ = 0;
  std::map<std::size_t, JobReport> waiting_;
  ActivityTimes times_{};
  std::exception_ptr failure_;
};

}  // namespace

int default_workers(int threads, int gpus) { return std::max(threads, gpus > 1 ? 2 * gpus : 1); }

// A worker needs room for its stacks and small arrays. What a job declares is about half of what it uses, and
// as much again may be idle in the page cache.
Crew crew_within(double memory_bytes, int workers, int threads) {
  return {.workers = static_cast<int>(std::clamp<double>(memory_bytes / 4e8, 1, workers)),
          .threads = threads,
          .memory_bytes = memory_bytes / 8};
}

// The workers are an OpenMP team. Under OMP_PROC_BIND, threads of any other kind would all inherit the one
// core to which the main thread is bound.
ActivityTimes run_jobs(const Crew& crew, const std::function<BatchJob()>& next) {
  share_heap_under_address_limit();
  std::optional<PageCache> cache;
  if (crew.keeps_pages) cache.emplace();
  Workers workers(crew, next);
  if (crew.workers == 1) {
    const int threads = omp_get_max_threads();
    workers.work(0);
    omp_set_num_threads(threads);
    return workers.outcome();
  }
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(crew.workers)
  {
    // In a team of its own, a job is thread 0 between its parallel regions, as it is outside a batch.
    const int worker = omp_get_thread_num();
#pragma omp parallel num_threads(1)
    workers.work(worker);
  }
  omp_set_max_active_levels(levels);
  return workers.outcome();
}

}  // namespace reprise
