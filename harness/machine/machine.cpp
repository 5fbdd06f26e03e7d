#include "harness/machine/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "harness/device/gpu.hpp"
#include "harness/device/nvml.hpp"
#include "harness/device/timeline.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/machine/topology.hpp"
#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// Finds the first line of `file` that starts with `key`, and returns the rest without separators and quotes.
std::string find_line(const Path& file, const std::string& key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(key)) continue;
    line.erase(0, line.find_first_not_of(" \t:=\"", key.size()));
    return line.substr(0, line.find('"'));
  }
  return {};
}

CpuRecord describe_cpu(const HostTopology& topology) {
  const Path scaling = "/sys/devices/system/cpu/cpu0/cpufreq";
  const auto top_khz = parse_number(find_line(scaling / "cpuinfo_max_freq", ""));
  return {.name = topology.cpu_name,
          .packages = topology.packages,
          .cores = topology.cores,
          .hardware_threads = topology.hardware_threads,
          .numa_nodes = topology.numa_nodes,
          .caches = topology.caches,
          .clock_mhz = top_khz ? *top_khz / 1e3 : parse_number(find_line("/proc/cpuinfo", "cpu MHz")),
          .governor = find_line(scaling / "scaling_governor", ""),
          .instruction_set = host_instruction_set()};
}

GpuRecord describe_gpu(const gpu::Description& description) {
  const Nvml nvml(description.pci_bus_id);
  return {.name = description.name,
          .compute_capability = description.compute_capability,
          .multiprocessors = description.multiprocessors,
          .memory_bytes = description.memory_bytes,
          .l2_bytes = description.l2_bytes,
          .driver = nvml.driver_version(),
          .cuda_driver = description.cuda_driver,
          .core_clock_mhz = nvml.top_core_mhz(),
          .memory_clock_mhz = nvml.top_memory_mhz(),
          .power_limit_w = nvml.power_limit_w(),
          .ecc = description.ecc,
          .uuid = description.uuid};
}

void add_gpus(MachineRecord& machine, int device) {
  for (const gpu::Description& description : gpu::describe_all())
    machine.gpus.push_back(describe_gpu(description));
  const auto count = std::ssize(machine.gpus);
  if (count > 0 && device >= count)
    throw InputError(fmt::format("--device {}: the GPUs here are 0 to {}", device, count - 1));
  try {
    gpu::select(device);
    const gpu::Ceilings measured = gpu::measure_ceilings();
    machine.ceilings.gpu = {.device = device,
                            .copy_bytes_per_s = measured.copy_bytes_per_s,
                            .read_bytes_per_s = measured.read_bytes_per_s,
                            .fp32_flops = measured.fp32_flops,
                            .fp64_flops = measured.fp64_flops,
                            .upload_bytes_per_s = measured.upload_bytes_per_s,
                            .download_bytes_per_s = measured.download_bytes_per_s,
                            .kernel_launch_s = measured.launch_s};
  } catch (const Unavailable& error) {
    machine.gpu_unavailable = error.what();
  }
}

}  // namespace

MachineRecord describe_machine(int device, bool with_gpu) {
  const HostTopology& topology = host_topology();
  const HostCeilings host = measure_host_ceilings();
  utsname system{};
  uname(&system);
  MachineRecord machine{.name = system.nodename,
                        .cpu = describe_cpu(topology),
                        .memory_bytes = topology.memory_bytes,
                        .os = {.name = find_line("/etc/os-release", "PRETTY_NAME"),
                               .kernel = system.release,
                               .architecture = system.machine},
                        .range_s = timeline::seconds_per_range(),
                        .ceilings = {.host = host}};
  if (with_gpu) add_gpus(machine, device);
  return machine;
}

}  // namespace reprise
