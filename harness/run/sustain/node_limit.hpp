// Decides which part of a node keeps a sustained rate from being higher.
#pragma once

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"
#include "support/activity.hpp"

namespace reprise {

/// The seconds for which one job keeps a GPU's link busy, and the GPU itself.
struct GpuDemand {
  double link_s = 0;
  double gpu_s = 0;
};

/// From the stages of a passed case, and the bytes that its work must transfer. It is 0 for a CPU's case.
GpuDemand gpu_demand(const Case& passed, const Ceilings& ceilings);

/// `activities` is what the jobs in flight spent their time on, and `jobs_per_s` is the rate of one GPU.
NodeLimit node_limit(const ActivityTimes& activities, double jobs_per_s, const GpuDemand& demand);

}  // namespace reprise
