#include "harness/machine/machine.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "harness/gpu.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/machine/nvml.hpp"
#include "harness/machine/topology.hpp"
#include "harness/timeline.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// The rest of the first line of `file` that starts with `key`, less separators and quotes.
std::string find_line(const Path& file, const std::string& key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(key)) continue;
    line.erase(0, line.find_first_not_of(" \t:=\"", key.size()));
    return line.substr(0, line.find('"'));
  }
  return {};
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

Json describe_cpu(const HostTopology& topology, const HostCeilings& ceilings) {
  Json caches = Json::array();
  for (const CacheLevel& cache : topology.caches) {
    caches.push_back({{"level", cache.level}, {"bytes", cache.bytes}, {"instances", cache.instances}});
  }
  const Path scaling = "/sys/devices/system/cpu/cpu0/cpufreq";
  const auto top_khz = parse_number(find_line(scaling / "cpuinfo_max_freq", ""));
  return {{"name", topology.cpu_name},
          {"packages", topology.packages},
          {"cores", topology.cores},
          {"hardware_threads", topology.hardware_threads},
          {"numa_nodes", topology.numa_nodes},
          {"caches", caches},
          {"clock_mhz",
           top_khz ? Json(*top_khz / 1e3) : or_null(parse_number(find_line("/proc/cpuinfo", "cpu MHz")))},
          {"governor", find_line(scaling / "scaling_governor", "")},
          {"instruction_set", ceilings.instruction_set}};
}

Json describe_gpu(const gpu::Description& description) {
  const Nvml nvml(description.pci_bus_id);
  return {{"name", description.name},
          {"compute_capability", description.compute_capability},
          {"multiprocessors", description.multiprocessors},
          {"memory_bytes", description.memory_bytes},
          {"l2_bytes", description.l2_bytes},
          {"driver", or_null(nvml.driver_version())},
          {"cuda_driver", description.cuda_driver},
          {"core_clock_mhz", or_null(nvml.top_core_mhz())},
          {"memory_clock_mhz", or_null(nvml.top_memory_mhz())},
          {"power_limit_w", or_null(nvml.power_limit_w())},
          {"ecc", description.ecc}};
}

void add_gpus(Json& machine, int device) {
  for (const gpu::Description& description : gpu::describe_all())
    machine["gpus"].push_back(describe_gpu(description));
  const auto count = std::ssize(machine["gpus"]);
  if (count > 0 && device >= count)
    throw InputError(fmt::format("--device {}: the GPUs here are 0 to {}", device, count - 1));
  try {
    gpu::select(device);
    const gpu::Ceilings ceilings = gpu::measure_ceilings();
    machine["ceilings"].update({{"device", device},
                                {"device_copy_bytes_per_s", ceilings.copy_bytes_per_s},
                                {"device_read_bytes_per_s", ceilings.read_bytes_per_s},
                                {"device_fp32_flops", ceilings.fp32_flops},
                                {"device_fp64_flops", ceilings.fp64_flops},
                                {"upload_bytes_per_s", ceilings.upload_bytes_per_s},
                                {"download_bytes_per_s", ceilings.download_bytes_per_s},
                                {"launch_s", ceilings.launch_s}});
  } catch (const Unavailable& error) {
    machine["gpu_unavailable"] = error.what();
  }
}

}  // namespace

Json describe_machine(int device, bool with_gpu) {
  const HostTopology& topology = host_topology();
  const HostCeilings host = measure_host_ceilings();
  utsname system{};
  uname(&system);
  Json machine = {{"name", system.nodename},
                  {"cpu", describe_cpu(topology, host)},
                  {"memory_bytes", topology.memory_bytes},
                  {"os",
                   {{"name", find_line("/etc/os-release", "PRETTY_NAME")},
                    {"kernel", system.release},
                    {"architecture", system.machine}}},
                  {"range_s", timeline::seconds_per_range()},
                  {"gpus", Json::array()},
                  {"ceilings",
                   {{"host_threads", host.threads},
                    {"host_copy_bytes_per_s", host.copy_bytes_per_s},
                    {"host_read_bytes_per_s", host.read_bytes_per_s},
                    {"host_fp32_flops", host.fp32_flops},
                    {"host_fp64_flops", host.fp64_flops}}}};
  if (with_gpu) add_gpus(machine, device);
  return machine;
}

std::optional<Floor> floor_of(const Case& measured, const Json& machine) {
  const Work& work = measured.work;
  const std::optional<Timing> timing = measured.time_of(work.stages);
  const Json& ceilings = machine.at("ceilings");
  const std::string precision = work.fp64 ? "fp64" : "fp32";
  if (!timing || (uses_gpu(measured.needs) && !ceilings.contains("device"))) return std::nullopt;

  Floor floor{.measured_s = timing->median};
  // A hybrid is held to the floor of the GPU's part.
  const double part = measured.metrics.contains("gpu_share") ? measured.metrics.at("gpu_share") : 1;
  const auto raise_to = [&](double whole_s, const char* bound) {
    const double seconds = part * whole_s;
    if (seconds > floor.seconds) floor = {seconds, bound, timing->median};
  };
  const auto ceiling = [&](const std::string& name) { return ceilings.at(name).get<double>(); };
  if (uses_gpu(measured.needs)) {
    raise_to(work.bytes / std::max(ceiling("device_copy_bytes_per_s"), ceiling("device_read_bytes_per_s")),
             "memory");
    raise_to(work.operations / ceiling("device_" + precision + "_flops"), "arithmetic");
    raise_to(work.transfer_bytes / std::max(ceiling("upload_bytes_per_s"), ceiling("download_bytes_per_s")),
             "transfers");
    raise_to(ceiling("launch_s"), "launch");
  } else {
    const double share = std::min(1.0, measured.key.threads / ceiling("host_threads"));
    raise_to(work.bytes / std::max(ceiling("host_copy_bytes_per_s"), ceiling("host_read_bytes_per_s")),
             "memory");
    raise_to(work.operations / (share * ceiling("host_" + precision + "_flops")), "arithmetic");
  }
  return floor.seconds > 0 ? std::optional(floor) : std::nullopt;
}

}  // namespace reprise
