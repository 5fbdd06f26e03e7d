#include "harness/machine/topology.hpp"

#include <hwloc.h>

#include <memory>
#include <stdexcept>

#include "harness/machine/placement.hpp"

namespace reprise {
namespace {

HostTopology discover() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw std::bad_alloc();
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(handle, hwloc_topology_destroy);
  if (hwloc_topology_load(handle) != 0) throw std::runtime_error("hwloc cannot read this machine's topology");
  // hwloc leaves out what a cpuset forbids, but not what taskset or Slurm's affinity does.
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> ours(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
  for (const int cpu : job_cpus()) hwloc_bitmap_set(ours.get(), cpu);
  if (hwloc_topology_restrict(handle, ours.get(), 0) != 0)
    throw std::runtime_error("hwloc does not know the CPUs that this job has");
  const auto count = [&](hwloc_obj_type_t type) { return hwloc_get_nbobjs_by_type(handle, type); };
  const auto first = [&](hwloc_obj_type_t type) { return hwloc_get_obj_by_type(handle, type, 0); };

  hwloc_obj_t package = first(HWLOC_OBJ_PACKAGE);
  const char* model = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  HostTopology topology{.cpu_name = model != nullptr ? model : "unknown",
                        .packages = count(HWLOC_OBJ_PACKAGE),
                        .cores = count(HWLOC_OBJ_CORE),
                        .hardware_threads = count(HWLOC_OBJ_PU),
                        .numa_nodes = count(HWLOC_OBJ_NUMANODE),
                        .memory_bytes = hwloc_get_root_obj(handle)->total_memory};
  topology.cpu_name.erase(topology.cpu_name.find_last_not_of(' ') + 1);
  for (const auto type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L4CACHE}) {
    if (first(type) == nullptr) continue;
    const auto& cache = first(type)->attr->cache;
    topology.caches.push_back(
        {.level = static_cast<int>(cache.depth), .bytes = cache.size, .instances = count(type)});
    topology.cache_bytes += cache.size * count(type);
  }
  return topology;
}

}  // namespace

const HostTopology& host_topology() {
  static const HostTopology topology = discover();
  return topology;
}

}  // namespace reprise
