// The names under which a case keeps its sustained run on a whole node.
#pragma once

namespace reprise::node {

// Metrics.
constexpr const char* jobs_per_s = "node_jobs_per_s";
constexpr const char* streams = "node_streams";
constexpr const char* seconds = "node_seconds";
constexpr const char* gpu_j = "node_gpu_j";  ///< For each job, as is the next.
constexpr const char* cpu_j = "node_cpu_j";
/// Shares by which the last quarter of the run is below the first, in the stream where it is most.
constexpr const char* speed_fall = "node_speed_fall";
constexpr const char* clock_fall = "node_clock_fall";

/// Of several GPUs, the slowest one's number, and its rate over the median one's.
constexpr const char* slowest_gpu = "node_slowest_gpu";
constexpr const char* slowest_gpu_share = "node_slowest_gpu_share";

// Series over time, besides `jobs_per_s`.
constexpr const char* clock_mhz = "node_clock_mhz";

}  // namespace reprise::node
