// A job may be suspended, by Ctrl-Z or by its scheduler, while its clocks run on.
#pragma once

#include <algorithm>

#include "harness/results/case.hpp"

namespace reprise {

/// A case has this note if its process was suspended.
inline constexpr const char* suspension_note =
    "the job was suspended during this measurement, so its times may be too long";

inline bool was_suspended(const Case& one) { return std::ranges::count(one.notes, suspension_note) > 0; }

/// Calls `measure` again if a suspension may have spoilt the times of the case that it returns. A scheduler
/// may suspend a job again and again, so the third case stands, with its note.
template <class Measure>
Case without_suspension(Measure measure) {
  for (int tries = 1;; ++tries) {
    Case one = measure();
    const bool rests_on_times = one.status == Status::Passed || one.status == Status::Unsound;
    if (!rests_on_times || !was_suspended(one) || tries == 3) return one;
  }
}

}  // namespace reprise
