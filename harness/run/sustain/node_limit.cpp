#include "harness/run/sustain/node_limit.hpp"

#include <algorithm>

namespace reprise {

// A link carries an upload and a download at once. Where a workload has no stages for them, its transfers
// lie within the stages of its work, and are taken out of those at the link's highest rate.
GpuDemand gpu_demand(const Case& passed, const Ceilings& ceilings) {
  if (!uses_gpu(passed.needs)) return {};
  const auto stage_s = [&](const char* name) { return passed.time_of({name}).value_or(Timing{}).median; };
  const GpuCeilings link = ceilings.gpu.value_or(GpuCeilings{});
  const double bytes_per_s = std::max(link.upload_bytes_per_s, link.download_bytes_per_s);
  const double within_work_s = bytes_per_s > 0 ? passed.work.transfer_bytes / bytes_per_s : 0;

  double other_stages_s = 0;
  for (const StageTiming& stage : passed.stages) {
    const auto is_named = [&](const char* name) { return stage.name == name; };
    if (std::ranges::none_of(std::array{"read", "upload", "download", "write"}, is_named))
      other_stages_s += stage.timing.median;
  }
  const double computing_s =
      passed.stages.empty() ? passed.total.median : std::min(other_stages_s, passed.total.median);
  return {.link_s = std::max({stage_s("upload"), stage_s("download"), within_work_s}),
          .gpu_s = std::max(computing_s - within_work_s, 0.0)};
}

// A step that cannot keep up holds the jobs, so the limit is where they spend most of their time. But the
// time in a GPU's backend includes the host's work of driving it, so how busy the GPU is has the last word.
NodeLimit node_limit(const ActivityTimes& activities, double jobs_per_s, const GpuDemand& demand) {
  constexpr double saturated = 0.85;
  constexpr double mostly_idle = 0.4;
  const auto seconds = [&](Activity activity) { return activities.at(static_cast<std::size_t>(activity)); };
  const double busy = jobs_per_s * std::max(demand.link_s, demand.gpu_s);
  const NodeLimit device = demand.link_s > demand.gpu_s ? NodeLimit::Link : NodeLimit::Gpu;
  if (busy >= saturated) return device;

  const double files_s = seconds(Activity::Reading) + seconds(Activity::Writing);
  const double device_s = busy < mostly_idle ? 0 : seconds(Activity::Gpu);
  const double host_s =
      seconds(Activity::Cpu) + seconds(Activity::AwaitingMemory) + seconds(Activity::Gpu) - device_s;
  if (device_s > std::max(files_s, host_s)) return device;
  return files_s > host_s ? NodeLimit::Files : NodeLimit::Host;
}

}  // namespace reprise
