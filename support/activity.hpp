// What the workers of a batch spend their time on, which tells a user what limits the rate.
#pragma once

#include <array>
#include <chrono>

namespace reprise {

enum class Activity : char { Cpu, Gpu, Reading, Writing, AwaitingMemory, AwaitingJob };

/// Seconds, by Activity.
using ActivityTimes = std::array<double, 6>;

/// Books the calling thread's time to an activity while it lives, less that of any scope inside it.
class ActivityScope {
 public:
  explicit ActivityScope(Activity activity);
  ActivityScope(const ActivityScope&) = delete;
  ActivityScope& operator=(const ActivityScope&) = delete;
  ~ActivityScope();

 private:
  Activity outer_;
};

/// Returns `work()`, with its time booked to `activity`.
template <class Work>
auto timed_as(Activity activity, Work work) {
  const ActivityScope scope(activity);
  return work();
}

/// The calling thread's times since it last asked. Time outside any scope counts as Cpu.
ActivityTimes take_activity_times();

}  // namespace reprise
