#include "harness/results/floor.hpp"

#include <algorithm>

namespace reprise {

Ceilings ceilings_for(const CaseKey& key, const MachineRecord& machine) {
  Ceilings ceilings = machine.ceilings;
  const std::optional<int> limit = key.multiprocessors();
  if (!limit || !ceilings.gpu || ceilings.gpu->device >= std::ssize(machine.gpus)) return ceilings;
  const double share = *limit / std::max<double>(machine.gpus[ceilings.gpu->device].multiprocessors, *limit);
  ceilings.gpu->fp32_flops *= share;
  ceilings.gpu->fp64_flops *= share;
  return ceilings;
}

std::optional<Floor> floor_of(const Case& measured, const Ceilings& ceilings) {
  const Work& work = measured.work;
  if (measured.status != Status::Passed || work.stages.empty()) return std::nullopt;
  // The work is that of the whole answer, by the workload's own algorithm.
  if (measured.scrutiny() != Scrutiny::Full) return std::nullopt;

  Floor floor{.measured_s = measured.work_s()};
  // A hybrid is held to the floor of the GPU's part of the work.
  const bool is_hybrid = uses_gpu(measured.needs) && measured.metrics.contains("gpu_share");
  const double part = is_hybrid ? measured.metrics.at("gpu_share").value : 1;
  const auto raise_to = [&](double whole_s, const char* bound) {
    const double seconds = part * whole_s;
    if (seconds > floor.seconds) floor = {.seconds = seconds, .bound = bound, .measured_s = floor.measured_s};
  };
  if (!uses_gpu(measured.needs)) {
    const HostCeilings& host = ceilings.host;
    const double share = std::min(1.0, static_cast<double>(measured.key.threads) / host.threads);
    raise_to(work.bytes / std::max(host.copy_bytes_per_s, host.read_bytes_per_s), "memory");
    raise_to(work.operations / (share * (work.fp64 ? host.fp64_flops : host.fp32_flops)), "arithmetic");
  } else if (const auto& gpu = ceilings.gpu) {
    raise_to(work.bytes / std::max(gpu->copy_bytes_per_s, gpu->read_bytes_per_s), "memory");
    raise_to(work.operations / (work.fp64 ? gpu->fp64_flops : gpu->fp32_flops), "arithmetic");
    raise_to(work.transfer_bytes / std::max(gpu->upload_bytes_per_s, gpu->download_bytes_per_s), "transfers");
    raise_to(gpu->kernel_launch_s, "launch");
  }
  return floor.seconds > 0 ? std::optional(floor) : std::nullopt;
}

}  // namespace reprise
