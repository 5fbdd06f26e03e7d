#pragma once

#include "harness/device/timeline.hpp"
#include "support/activity.hpp"

namespace reprise {

/// A command's reading or writing of files. It is booked for the batch's closing line, and shown to a
/// profiler.
class FileWork {
 public:
  explicit FileWork(Activity activity)
      : scope_(activity), range_(activity == Activity::Reading ? "read" : "write", timeline::Level::Stage) {}

 private:
  ActivityScope scope_;
  timeline::Range range_;
};

/// Returns `work()`, done as such.
template <class Work>
auto file_work(Activity activity, Work work) {
  const FileWork scope(activity);
  return work();
}

}  // namespace reprise
