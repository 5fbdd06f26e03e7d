#include "support/activity.hpp"

#include <utility>

namespace reprise {
namespace {

struct ActivityBook {
  Activity switch_to(Activity next) {
    const auto now = std::chrono::steady_clock::now();
    times[static_cast<int>(current)] +=
        std::chrono::duration<double>(now - std::exchange(since, now)).count();
    return std::exchange(current, next);
  }

  Activity current = Activity::Cpu;
  std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
  ActivityTimes times{};
};

thread_local ActivityBook activity_book;

}  // namespace

ActivityScope::ActivityScope(Activity activity) : outer_(activity_book.switch_to(activity)) {}
ActivityScope::~ActivityScope() { activity_book.switch_to(outer_); }

ActivityTimes take_activity_times() {
  activity_book.switch_to(activity_book.current);
  return std::exchange(activity_book.times, {});
}

}  // namespace reprise
