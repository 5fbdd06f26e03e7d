#include "harness/run/sustain/deadline.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace reprise {

Case sustain_within(double deadline_s, NodePlan plan, const RunUnderLoad& run) {
  constexpr double headroom = 0.8;
  Case full = run(plan);
  Case latest = full;
  while (latest.sustained && latest.sustained->latency_p99_s > deadline_s) {
    const int in_flight =
        std::min(latest.sustained->jobs_in_flight.value_or(1) / plan.devices, plan.most_in_flight);
    if (in_flight <= 1) return full;
    // While the node stays full, the latency is in proportion to the number in flight.
    const double share = headroom * deadline_s / latest.sustained->latency_p99_s.value_or(deadline_s);
    const int fewer = std::max(static_cast<int>(share * in_flight), 1);
    for (int* const count : {&plan.most_in_flight, &plan.first_in_flight, &plan.streams_per_device})
      *count = std::min(*count, fewer);
    latest = run(plan);
    latest.notes.push_back(fmt::format("the jobs in flight were kept to {}, to meet the deadline of {:g} s",
                                       fewer * plan.devices, deadline_s));
  }
  return latest;
}

}  // namespace reprise
